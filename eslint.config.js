import js from "@eslint/js";
import globals from "globals";

const IN_THE_BROWSER = ["**/page.js", "**/page/**"];

export default [
  { ignores: ["**/target"] },
  js.configs.recommended,
  { files: IN_THE_BROWSER, languageOptions: { globals: globals.browser } },
  { ignores: IN_THE_BROWSER, languageOptions: { globals: globals.node } },
];
