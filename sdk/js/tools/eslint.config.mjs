import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { files: ["sdk/js/**/*.js"], languageOptions: { sourceType: "commonjs" } },
  { files: ["sdk/js/lib/callback.mjs"], languageOptions: { globals: { Worker: "readonly" } } },
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" },
  },
];
