// For the dashboard's scripts, which the browser runs as they are. `.ci/run` installs ESLint into .cache/eslint.
import { createRequire } from "node:module";

const recommended = createRequire(new URL(".cache/eslint/", import.meta.url))("@eslint/js").configs.recommended;

export default [
  recommended,
  {
    languageOptions: { globals: { window: "readonly", URLSearchParams: "readonly" } },
    rules: {
      eqeqeq: "error",
      "max-len": ["error", 120],
      "no-eval": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-syntax": [
        "error",
        { selector: "Identifier[name=/HTML$/]", message: "Stored text must stay text. Make an element instead." },
      ],
    },
  },
  { files: ["**/index.js"], languageOptions: { sourceType: "script" } },
];
