# The policy that both clients' tests run against.
customModes:
  - slug: docs
    name: Docs Writer
    roleDefinition: You write documentation.
    groups:
      - [read, {deny: ["secrets/", "*.key"]}]
      - [edit, {fileRegex: '\.md$', description: Markdown only, ask: ["CHANGELOG.md"]}]
      - [command, {deny: ["git push"], trust: ["awk"]}]
      - [mcp, {allow: ["my_notes/get_*"]}]
      - [browser, {allow: ["docs.example.com"]}]
  - slug: reviewer
    name: Reviewer
    roleDefinition: You only read.
    groups: [read]
  - slug: tester
    name: Tester
    roleDefinition: You run things, and edit nothing.
    groups: [read, command]
