import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      // The scripts share one scope, and only the type checker sees them all at once.
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local", argsIgnorePattern: "^_" }],
      // Names from a user's program must never be read as markup or code.
      "no-restricted-properties": ["error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map(property => ({ property }))],
      "no-eval": "error",
      "eqeqeq": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    // The browser test is Node's, but for the functions that it sends to the page.
    files: ["tests/**/*.js"],
    languageOptions: {
      sourceType: "module",
      globals: Object.fromEntries(["process", "document", "getSelection", "innerWidth"].map(name => [name, "readonly"])),
    },
    rules: { "no-undef": "error", "no-unused-vars": "error" },
  },
];
