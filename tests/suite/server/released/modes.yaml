customModes:
  - slug: docs
    name: Docs
    roleDefinition: You write the manual.
    groups:
      - read
      - - edit
        - fileRegex: '\.md$'
      - - command
        - ask: [git push]
          deny: [npm publish]
