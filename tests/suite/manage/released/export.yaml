customModes:
  - slug: docs
    name: Docs
    roleDefinition: You write the manual.
    whenToUse: For the manual.
    customInstructions: Be brief.
    groups:
      - - read
        - deny:
            - .env*
      - - edit
        - fileRegex: ^docs/.*\.md$
      - - command
        - allow:
            - npm run docs
          deny:
            - git push
    rulesFiles:
      - relativePath: a.md
        content: |
          Use short sentences.
      - relativePath: deep/b.md
        content: |
          表: one row each
