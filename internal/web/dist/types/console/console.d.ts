import "./shell.js";
import "./sign-in.js";
