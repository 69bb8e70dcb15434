# The protocol's own methods, as the proxy sends them. Server and tool are named apart, so neither can be misread.
tools:
  tools/call: {group: mcp, calls: {server: server, known_as: known_as, tool: name, arguments: arguments}}
  tools/list: {group: mcp, calls: {server: server, known_as: known_as, tool: name, only_lists: true}}
  resources/read: {group: mcp, calls: {server: server, uri: uri}}
  # Any other method that is not known to be harmless, such as `prompts/get`. It needs the whole server.
  request: {group: mcp, calls: {server: server}}
