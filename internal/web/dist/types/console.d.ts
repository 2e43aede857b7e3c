import "./console/console.js";
