import "../ui/approval.js";
import "../ui/inbox.js";
import "./approvals.js";
import "./settings.js";
