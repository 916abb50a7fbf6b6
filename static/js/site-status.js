// Follows the site's state from a page that may stay open for days.

const POLL_INTERVAL_MS = 2000;
const REQUEST_TIMEOUT_MS = 5000;

/** Dispatches "update" after each poll. */
class SiteStatus extends EventTarget {
  /** Whether the server is still compiling its kernels, and so cannot process a frame. */
  isWarmingUp = false;
  /** Whether the site stores crops of unknown faces. Null until the first response. */
  isLearning = null;

  async refresh() {
    try {
      const response = await fetch("/live/status/", { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
      ({ learning: this.isLearning, warming_up: this.isWarmingUp } = await response.json());
    } catch (error) {
      // A compiling server may be slow to respond, but one that cannot be reached is not warming up.
      if (error.name !== "TimeoutError") this.isWarmingUp = false;
      return;
    }
    this.dispatchEvent(new Event("update"));
  }

  /** Polls while the page is visible and isNeeded() is true. */
  startPolling(isNeeded = () => true) {
    const poll = () => !document.hidden && isNeeded() && this.refresh();
    setInterval(poll, POLL_INTERVAL_MS);
    document.addEventListener("visibilitychange", poll);
  }

  async waitUntilWarm() {
    await this.refresh();
    while (this.isWarmingUp) {
      await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
      await this.refresh();
    }
  }
}

export const siteStatus = new SiteStatus();
