import "../ui/preferences.js";
import "./password.js";
import "./sessions.js";
import "./tokens.js";
