// The script of the console's page.

import "./console/console.js";
