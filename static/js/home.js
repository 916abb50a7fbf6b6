// Reloads the front page when its statement about stored faces is no longer true.

import { siteStatus } from "./site-status.js";

const displayedLearning = document.getElementById("privacy").hasAttribute("data-learning");

siteStatus.addEventListener("update", () => siteStatus.isLearning !== displayedLearning && location.reload());
siteStatus.startPolling();
