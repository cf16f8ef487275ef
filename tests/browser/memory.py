"""How much memory a page holds. Only Linux tells; elsewhere the megabytes are NaN."""

import math
import sys
from pathlib import Path


def peak_megabytes(browser):
    """The most that any of the browser's page processes has held."""
    return _largest(browser, "VmHWM:")


def retained(browser, page):
    """What is left once garbage is collected: megabytes of the process and of the page's script, and DOM nodes."""
    session = page.context.new_cdp_session(page)
    session.send("HeapProfiler.collectGarbage")
    script, nodes = session.send("Runtime.getHeapUsage")["usedSize"], session.send("Memory.getDOMCounters")["nodes"]
    return _largest(browser, "VmRSS:"), script / 1e6, nodes


def _largest(browser, field):
    if sys.platform != "linux":
        return math.nan
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    reports = [Path(f"/proc/{each['id']}/status").read_text() for each in processes if each["type"] == "renderer"]
    return max(int(report.partition(field)[2].split()[0]) for report in reports) / 1000
