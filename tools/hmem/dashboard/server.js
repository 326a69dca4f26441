// Requests to routes.py, and the hooks that hold their answers.
const { React, authedFetch } = window.__HERMES_PLUGIN_SDK__;
const { createContext, useContext, useEffect, useState } = React;
const POST = { method: "POST", headers: { "Content-Type": "application/json" } };

// It has `ask`, `announce`, `open` and `version`, which counts the changes that were made from the page.
export const Session = createContext(null);

// Hermes mounts the page anew for each profile, and names the profile only in the address. After a click in its menu
// it puts the name back there in an effect, so the address is read once those have run.
export function connect() {
  let profile;
  return async (route, body) => {
    await Promise.resolve();
    profile ??= new URLSearchParams(window.location.search).get("profile") ?? "";
    const query = profile && `${route.includes("?") ? "&" : "?"}profile=${encodeURIComponent(profile)}`;
    const post = body && { ...POST, body: JSON.stringify(body) };
    const response = await authedFetch(`/api/plugins/hmem/${route}${query}`, post).catch(() => {
      throw new Error("The dashboard does not answer. Check that `hermes dashboard` is running.");
    });
    const answer = await response.json().catch(() => null);
    if (!response.ok || answer === null) throw new Error(explained(response.status, answer?.detail));
    return answer;
  };
}

function explained(status, detail) {
  if (status === 401) return "The dashboard's session has ended. Reload the page.";
  if (status === 404) return "The dashboard has not loaded hmem's routes. Restart `hermes dashboard`.";
  return typeof detail === "string" ? detail : `The request failed (${status}). The dashboard's log says why.`;
}

// The last answer stays on screen while the next one loads. One that comes too late is dropped.
export function useAnswer(route, body) {
  const { ask, version } = useContext(Session);
  const [attempt, setAttempt] = useState(0);
  const [state, setState] = useState({});
  const request = JSON.stringify([route, body, version, attempt]);
  useEffect(() => {
    let isWanted = true;
    ask(route, body).then(
      (data) => isWanted && setState({ request, data }),
      (error) => isWanted && setState({ request, error: error.message }),
    );
    return () => {
      isWanted = false;
    };
  }, [request]);
  const isLoading = state.request !== request;
  return { data: state.data, error: !isLoading && state.error, isLoading, retry: () => setAttempt(attempt + 1) };
}

// `run` sends a change. A refusal stays beside the button that caused it, and what was typed is kept.
export function useChange() {
  const { ask, announce } = useContext(Session);
  const [state, setState] = useState({});
  async function run(route, body) {
    setState({ isBusy: true });
    try {
      announce(await ask(route, body));
      setState({});
    } catch (error) {
      setState({ error: error.message });
    }
  }
  return { ...state, run };
}
