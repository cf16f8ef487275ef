// Runs first, in syntax that any browser reads, and says at once why Limner cannot start here.
(function () {
  var root = document.documentElement;
  var OLD = "This browser is too old for Limner, or has WebAssembly turned off. Use a current Chrome, Edge, Firefox or Safari.";

  function fail(html) {
    var boot = document.getElementById("boot");
    root.setAttribute("data-state", "failed");
    boot.setAttribute("role", "alert");
    boot.innerHTML = "<span>" + html + "</span>";
  }

  if (location.protocol === "file:" && !JSON.parse(document.getElementById("limner-version").textContent).single) {
    fail('This page needs a web server. To run Limner from disk, open the single file, <a href="limner.html">limner.html</a>.');
  } else if (!(window.WebAssembly && window.DecompressionStream && window.Worker && window.reportError)) {
    fail(OLD);
  }
  // If the main script could not even be read, it has left #boot empty.
  document.addEventListener("DOMContentLoaded", function () {
    if (root.getAttribute("data-state") !== "ready" && !document.querySelector("#boot span")) fail(OLD);
  });
})();
