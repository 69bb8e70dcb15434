mcp_names: {prefix: mcp__, separator: __}
plan_folders: [~/.claude/plans, $CLAUDE_CONFIG_DIR/plans]
read_folders:
  - ~/.claude/projects/*/*/tool-results
  - ~/.claude/skills
  - ~/.claude/plugins/cache
  - ~/.claude/plugins/marketplaces
  - $CLAUDE_CONFIG_DIR/projects/*/*/tool-results
  - $CLAUDE_CONFIG_DIR/skills
  - $CLAUDE_CONFIG_DIR/plugins/cache
  - $CLAUDE_CONFIG_DIR/plugins/marketplaces
  - $CLAUDE_CODE_TMPDIR/*/*/*/tasks
note_folders:
  - ~/.claude/projects/*/memory
  - ~/.claude/agent-memory
  - $CLAUDE_CONFIG_DIR/projects/*/memory
  - $CLAUDE_CONFIG_DIR/agent-memory
  - $CLAUDE_CODE_TMPDIR/*/*/*/scratchpad
  - $CLAUDE_CODE_SCRATCHPAD_DIR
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
  PowerShell: {group: command, runs: {command: command, is_not_bash: true}}
  WebFetch: {group: browser, opens: [url]}
  WebSearch: {group: browser, searches_web: true}
  ListMcpResourcesTool: {group: mcp, calls: {server: server}, target_optional_unless: {}}
  ReadMcpResourceTool: &resource {group: mcp, calls: {server: server, uri: uri}}
  ReadMcpResourceDirTool: *resource
  Agent: &agent {group: always, starts_agent: subagent_type}
  Task: *agent
  Workflow: {group: always, reads: [scriptPath], starts_agent: subagent_type}
  SendUserMessage: {group: always, reads: ["attachments[]"]}
  SendUserFile: &send {group: always, reads: ["files[]"]}
  SendFile: *send
  CronCreate: {group: always, when: {durable: {writes: .claude/scheduled_tasks.json}}}
  ExitWorktree: {group: always, when: {discard_changes: {discards: "the worktree's uncommitted files and unmerged commits"}}}
always: [
  AskUserQuestion, BashOutput, CronDelete, CronList, DeferredToolPlaceholder, EnterPlanMode, EnterWorktree,
  ExitPlanMode, KillShell, ListAgents, ProposeGoal, PushNotification, ReadNotifications,
  RefreshMcpTools, ReportFindings, ScheduleWakeup, SendMessage, Skill, Sleep, SlashCommand, StructuredOutput,
  SubagentHandback, TaskCreate, TaskGet, TaskList, TaskOutput, TaskStop, TaskUpdate, TodoWrite, ToolSearch,
  WaitForMcpServers]
