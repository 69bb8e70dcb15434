# The official MCP filesystem server. Its `search_files` matches names, not content.
tools:
  read_file: &read {group: read, reads: [path]}
  read_text_file: *read
  read_media_file: *read
  get_file_info: *read
  read_multiple_files: {group: read, reads: ["paths[]"]}
  list_directory: &list {group: read, lists: [path]}
  list_directory_with_sizes: *list
  directory_tree: *list
  search_files: *list
  write_file: {group: edit, writes: [path]}
  # It answers with a diff, even in a dry run.
  edit_file: {group: edit, writes: [path], reads: [path]}
  create_directory: {group: edit, makes_folders: [path]}
  move_file: {group: edit, moves: {from: source, to: destination, follows_links: true}}
