mcp_names: {prefix: mcp__, separator: __}
namespaces: [clock, collaboration, functions, goals, message_user, multi_agent_v1]
read_folders:
  - ~/.agents/skills
  - ~/.codex/skills
  - ~/.codex/plugins/cache
  - $CODEX_HOME/skills
  - $CODEX_HOME/plugins/cache
note_folders: [~/.codex/memories, $CODEX_HOME/memories]
tools:
  # A hook sees `exec_command` as `Bash`, and a patch under `command`.
  Bash: {group: command, runs: {command: command, reads_too: true}}
  exec_command: {group: command, runs: {command: cmd, cwd: workdir, reads_too: true}}
  write_stdin: {group: command}
  apply_patch: {group: edit, patches: [command]}
  view_image: {group: read, reads: [path]}
  web_search: {group: browser, searches_web: true}
  list_mcp_resources: &list {group: mcp, calls: {server: server}, target_optional_unless: {}}
  list_mcp_resource_templates: *list
  read_mcp_resource: {group: mcp, calls: {server: server, uri: uri}}
  spawn_agent: {group: always, starts_agent: agent_type, reads: &attached ["items[].path?"]}
  send_input: {group: always, reads: *attached}
# `exec` runs a script that can only call the other tools, and the hook sees each of those calls.
always: [
  close_agent, create_goal, curr_time, exec, followup_task, get_context_remaining, get_goal, interrupt_agent,
  list_agent_models, list_agents, new_context, request_permissions, request_user_input, request_user_input_async,
  resume_agent, send_message, send_message_to_user_async, sleep, tool_search, update_goal, update_plan, wait,
  wait_agent]
