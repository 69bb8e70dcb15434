mcp_names: {prefix: mcp__, separator: __}
plan_folders: [~/.claude/plans, $CLAUDE_CONFIG_DIR/plans]
read_folders:
  - ~/.claude/projects/*/*/tool-results
  - ~/.claude/projects/*/memory
  - ~/.claude/skills
  - ~/.claude/plugins/cache
  - $CLAUDE_CONFIG_DIR/projects/*/*/tool-results
  - $CLAUDE_CONFIG_DIR/projects/*/memory
  - $CLAUDE_CONFIG_DIR/skills
  - $CLAUDE_CONFIG_DIR/plugins/cache
tools:
  Read: {group: read, reads: [file_path]}
  Glob: {group: read, lists: [path], target_optional_unless: {}}
  Grep:
    group: read
    searches: {path: path, glob: glob, glob_is_list: true, glob_from_path: true, skips_git_ignored: true}
  LSP: {group: read, reads: [filePath]}
  Write: &edit {group: edit, writes: [file_path]}
  Edit: *edit
  MultiEdit: *edit
  NotebookEdit: {group: edit, writes: [notebook_path]}
  Bash: {group: command, runs: {command: command, reads_too: true}}
  Monitor: {group: command, runs: {command: command}, opens: [ws.url], target_optional_unless: {}}
  WebFetch: {group: browser, opens: [url]}
  WebSearch: {group: browser}
  ListMcpResourcesTool: {group: mcp, calls: {server: server}, target_optional_unless: {}}
  ReadMcpResourceTool: &resource {group: mcp, calls: {server: server, uri: uri}}
  ReadMcpResourceDirTool: *resource
  Agent: &agent {group: always, starts_agent: subagent_type}
  Task: *agent
  Workflow: {group: always, reads: [scriptPath], starts_agent: subagent_type}
always: [
  AskUserQuestion, BashOutput, CronCreate, CronDelete, CronList, DeferredToolPlaceholder, EnterPlanMode,
  EnterWorktree, ExitPlanMode, ExitWorktree, KillShell, ListAgents, ProposeGoal, PushNotification,
  ReadNotifications, RefreshMcpTools, ReportFindings, ScheduleWakeup, SendMessage, SendUserMessage, Skill, Sleep,
  SlashCommand, StructuredOutput, SubagentHandback, TaskCreate, TaskGet, TaskList, TaskOutput, TaskStop,
  TaskUpdate, TodoWrite, ToolSearch, WaitForMcpServers]
