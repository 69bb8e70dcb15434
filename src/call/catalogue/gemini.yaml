# The hook corrects this split when a server's name holds an underscore.
mcp_names: {prefix: mcp_, separator: _}
plan_folders:
  - ~/.gemini/tmp/*/*/plans
  - ~/.gemini/tmp/*/plans
  - $GEMINI_CLI_HOME/.gemini/tmp/*/*/plans
read_folders:
  - ~/.gemini/tmp/*/tool-outputs
  - ~/.gemini/skills
  - ~/.gemini/extensions/*/skills
  - ~/.agents/skills
  - $GEMINI_CLI_HOME/.gemini/tmp/*/tool-outputs
  - $GEMINI_CLI_HOME/.gemini/skills
  - $GEMINI_CLI_HOME/.gemini/extensions/*/skills
note_folders: [~/.gemini/tmp/*/memory, $GEMINI_CLI_HOME/.gemini/tmp/*/memory]
tools:
  read_file: {group: read, reads: [file_path]}
  # Its globs are not expanded, so it counts as naming each and as reading every file.
  read_many_files: {group: read, reads: ["include[]"], searches: {path: path}}
  list_directory: {group: read, lists: [dir_path]}
  glob: {group: read, lists: [dir_path], target_optional_unless: {}}
  grep_search:
    group: read
    searches: {path: dir_path, glob: include_pattern, skips_git_ignored: true, no_ignore: no_ignore}
  write_file: &edit {group: edit, writes: [file_path]}
  replace: *edit
  run_shell_command: {group: command, runs: {command: command, cwd: dir_path}}
  web_fetch: {group: browser, opens: [url], opens_urls_in: [prompt]}
  google_web_search: {group: browser, searches_web: true}
  list_mcp_resources: {group: mcp, calls: {server: serverName}, target_optional_unless: {}}
  read_mcp_resource: {group: mcp, reads_resource: uri}
  invoke_agent: {group: always, starts_agent: agent_name}
always: [
  activate_skill, ask_user, complete_task, enter_plan_mode, exit_plan_mode, get_internal_docs,
  list_background_processes, read_background_output, tracker_add_dependency, tracker_create_task, tracker_get_task,
  tracker_list_tasks, tracker_update_task, tracker_visualize, update_topic, write_todos]
