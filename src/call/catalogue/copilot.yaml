# The hook names an MCP tool's server, and brings a search's `paths` and a patch into one form.
plan_folders: [~/.copilot/session-state/*/plan.md, $COPILOT_HOME/session-state/*/plan.md]
read_folders:
  - ~/.agents/skills
  - ~/.copilot/skills
  - ~/.copilot/installed-plugins
  - $COPILOT_HOME/skills
  - $COPILOT_HOME/installed-plugins
note_folders:
  - ~/.copilot/session-state/*/files
  - ~/.copilot/session-state/*/research
  - $COPILOT_HOME/session-state/*/files
  - $COPILOT_HOME/session-state/*/research
tools:
  view: {group: read, reads: [path]}
  glob: {group: read, lists: ["paths[]"], target_optional_unless: {}}
  grep: &grep {group: read, searches: {path: "paths[]", glob: glob, skips_git_ignored: true}}
  rg: *grep
  create: &edit {group: edit, writes: [path]}
  edit: *edit
  apply_patch: {group: edit, patches: [input]}
  bash: {group: command, runs: {command: command, reads_too: true}}
  powershell: {group: command, runs: {command: command, is_not_bash: true}}
  write_bash: {group: command}
  web_fetch: {group: browser, opens: [url]}
  web_search: {group: browser, searches_web: true}
  task: {group: always, starts_agent: agent_type}
# `sql` and `session_store_sql` query Copilot's own databases of the session.
always: [
  ask_user, exit_plan_mode, fetch_copilot_cli_documentation, list_agents, list_bash, read_agent, read_bash,
  report_intent, session_store_sql, skill, sql, stop_bash, store_memory, task_complete, update_todo, write_agent]
