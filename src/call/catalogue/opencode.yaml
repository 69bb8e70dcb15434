# An MCP tool is named SERVER_TOOL, like any custom tool. Only the plugin knows the servers, so it translates those.
plan_folders: [.opencode/plans, ~/.local/share/opencode/plans, $XDG_DATA_HOME/opencode/plans]
read_folders:
  - ~/.local/share/opencode/tool-output
  - $XDG_DATA_HOME/opencode/tool-output
  - ~/.config/opencode/skills
  - $XDG_CONFIG_HOME/opencode/skills
  - ~/.agents/skills
  - ~/.claude/skills
tools:
  read: &read {group: read, reads: [filePath]}
  lsp: *read
  list: &list {group: read, lists: [path], target_optional_unless: {}}
  glob: *list
  grep: {group: read, searches: {path: path, glob: include, glob_from_path: true, skips_git_ignored: true}}
  write: &edit {group: edit, writes: [filePath]}
  edit: *edit
  apply_patch: {group: edit, patches: [patchText]}
  bash: {group: command, runs: {command: command, cwd: workdir}}
  webfetch: {group: browser, opens: [url]}
  websearch: {group: browser, searches_web: true}
  list_mcp_resources: &resources {group: mcp, calls: {server: server}, target_optional_unless: {}}
  list_mcp_resource_templates: *resources
  read_mcp_resource: {group: mcp, calls: {server: server, uri: uri}}
  task: {group: always, starts_agent: subagent_type}
always: [invalid, plan_enter, plan_exit, question, skill, todoread, todowrite]
