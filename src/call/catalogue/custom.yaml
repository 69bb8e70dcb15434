# What a user's own tool may be mapped to, as the Python integrations do.
tools:
  read: {group: read, reads: [target]}
  list: {group: read, lists: [target]}
  search: {group: read, searches: {path: target, follows_links: true}}
  edit: {group: edit, writes: [target]}
  delete: {group: edit, removes: [target]}
  command: {group: command, runs: {command: target, reads_too: true}}
  browser: {group: browser, opens: [target]}
  mcp: {group: mcp, calls: {server: server, tool: tool, arguments: arguments}}
always: [harmless]
