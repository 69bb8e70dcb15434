# Roo Code, Kilo Code and their forks. The forks name the same argument differently, so all are judged.
mcp_names: {prefix: mcp--, separator: --}
tools:
  read_file: {group: read, reads: [path, "files[].path"], opaque: [args]}
  list_files: {group: read, lists: [path]}
  list_code_definition_names: {group: read, reads: [path]}
  search_files: {group: read, searches: {path: path, glob: file_pattern, skips_git_ignored: true}}
  codebase_search: {group: read, searches: {path: path, skips_git_ignored: true}}
  fetch_instructions: {group: read, no_target: true}

  write_to_file: &edit {group: edit, writes: &paths [path, file_path, target_file, "files[].path"], opaque: [args]}
  write_file: *edit
  apply_diff: *edit
  insert_content: *edit
  new_rule: *edit
  edit: *edit
  edit_file: *edit
  fast_edit_file: *edit
  search_replace: *edit
  search_and_replace: *edit
  delete_file: {group: edit, removes: *paths}
  generate_image: {group: edit, writes: [path], reads: [image]}
  apply_patch: {group: edit, patches: [patch]}

  browser_action: {group: browser, opens: [url], target_optional_unless: {action: launch}}

  execute_command: {group: command, runs: {command: command, cwd: cwd}}
  read_command_output: {group: command, no_target: true}

  use_mcp_tool: {group: mcp, calls: {server: server_name, tool: tool_name, arguments: arguments}}
  access_mcp_resource: {group: mcp, calls: {server: server_name, uri: uri}}

  switch_mode: {group: modes, switches_to: mode_slug}
  new_task: {group: modes, delegates_to: mode}
always: [ask_followup_question, attempt_completion, condense, report_bug, run_slash_command, skill, update_todo_list]
