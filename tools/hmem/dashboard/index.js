// Hermes loads one plain script, and wants the tab registered at once. The modules load when the tab is first opened.
(() => {
  const { createElement, lazy, Suspense } = window.__HERMES_PLUGIN_SDK__.React;
  const failed = () => createElement("p", { role: "alert" }, "The Memory tab could not be loaded. Reload the page.");
  const Page = lazy(() => import("./page.js").catch(() => ({ default: failed })));
  window.__HERMES_PLUGINS__.register("hmem", () => createElement(Suspense, null, createElement(Page)));
})();
