# From Cursor's documentation and users' reports, which differ on the names of paths. So all are judged.
plan_folders: [~/.cursor/plans]
read_folders:
  - ~/.agents/skills
  - ~/.cursor/skills
  - ~/.cursor/skills-cursor
  - ~/.cursor/plugins/cache
  - ~/.cursor/projects/*/agent-tools
  - ~/.cursor/projects/*/terminals
tools:
  Read: &read {group: read, reads: &paths [file_path, path, target_file]}
  ReadFile: *read
  ReadLints: {group: read, reads: ["paths[]"], target_optional_unless: {}}
  Glob: &list {group: read, lists: [path, file_path, target_directory], target_optional_unless: {}}
  List: *list
  Grep: {group: read, searches: {path: path, glob: glob, skips_git_ignored: true}, reads: [file_path]}
  Write: &edit {group: edit, writes: *paths}
  Edit: *edit
  StrReplace: *edit
  EditNotebook: {group: edit, writes: [target_notebook, file_path, path]}
  Delete: {group: edit, removes: *paths}
  Shell: &shell {group: command, runs: {command: command, cwd: working_directory, reads_too: true}}
  Bash: *shell
  WebFetch: {group: browser, opens: [url]}
  WebSearch: {group: browser, searches_web: true}
  Task: {group: always, starts_agent: subagent_type}
  # An MCP tool whose server is not named: another event will name it, or none will.
  MCP:pending: {group: mcp, no_target: true}
  MCP:unnamed: {group: mcp}
always: [AskQuestion, CreatePlan, SwitchMode, TodoWrite]
