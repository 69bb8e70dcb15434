// How to start each real runtime against the scripted model, and what it calls its tools.

import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";

import { startModel } from "./model.mjs";

export const installed = (path) => join(import.meta.dirname, "node_modules", path);

const PLATFORM = `${process.platform}-${process.arch}`;
const KEY = "not-a-key";

export const claudeCode = {
  name: "claude-code",
  write: (file_path, content) => ({ tool: "Write", input: { file_path, content } }),
  shell: (command) => ({ tool: "Bash", input: { command } }),
  launch: (url, project, { allowed = "Bash,Grep,Monitor,EnterWorktree", flags = [], shell = "bash" }) => ({
    program: installed(`@anthropic-ai/claude-code-${PLATFORM}/claude`),
    args: ["-p", "Go.", "--permission-mode", "acceptEdits", ...flags, "--allowedTools", allowed],
    env: {
      CLAUDE_CODE_SHELL: `/bin/${shell}`,
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CONFIG_DIR: project.path("~/.claude"),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_TMPDIR: project.path("~/tmp"),
    },
  }),
};

export const codex = {
  name: "codex",
  write: (path, content) => ({
    tool: "apply_patch",
    input: `*** Begin Patch\n*** Add File: ${path}\n+${content}*** End Patch\n`,
  }),
  shell: (cmd, workdir) => ({ tool: "exec_command", input: { cmd, workdir } }),
  launch(url, project, { trust = ["--dangerously-bypass-hook-trust", "--trust"] }) {
    mkdirSync(project.path("~/.codex"), { recursive: true });
    const settings = [
      'model = "gpt-5.5"',
      'model_provider = "scripted"',
      "check_for_update_on_startup = false",
      "analytics.enabled = false",
      `model_providers.scripted = { name = "scripted", base_url = "${url}/v1", env_key = "KEY", wire_api = "responses" }`,
    ].flatMap((setting) => ["-c", setting]);
    return {
      program: installed(".bin/codex"),
      args: ["exec", ...settings, ...trust, "-s", "workspace-write", "Go."],
      env: { CODEX_HOME: project.path("~/.codex"), KEY },
    };
  },
};

export const copilot = {
  name: "copilot",
  write: (path, file_text) => ({ tool: "create", input: { path, file_text } }),
  shell: (command) => ({ tool: "bash", input: { command, description: "Run." } }),
  launch(url, project) {
    project.write("~/.copilot/config.json", JSON.stringify({ trustedFolders: [project.root] }));
    return {
      program: installed(`@github/copilot-${PLATFORM}/copilot`),
      args: ["-p", "Go.", "--allow-all"],
      env: {
        COPILOT_OFFLINE: "true",
        COPILOT_PROVIDER_BASE_URL: url,
        COPILOT_PROVIDER_TYPE: "anthropic",
        COPILOT_PROVIDER_API_KEY: KEY,
        COPILOT_MODEL: "claude-sonnet-4",
        // It unpacks itself there on its first run.
        XDG_CACHE_HOME: installed(".cache"),
      },
    };
  },
};

export const gemini = {
  name: "gemini",
  write: (file_path, content) => ({ tool: "write_file", input: { file_path, content } }),
  shell: (command) => ({ tool: "run_shell_command", input: { command } }),
  launch(url, project, { approval = "yolo" }) {
    const settings = {
      ...JSON.parse(project.read("~/.gemini/settings.json")),
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
    };
    project.write("~/.gemini/settings.json", JSON.stringify(settings));
    return {
      program: installed(".bin/gemini"),
      args: ["-m", "gemini-2.5-pro", "-p", "Go.", "--approval-mode", approval],
      env: {
        GOOGLE_GEMINI_BASE_URL: url,
        GEMINI_API_KEY: KEY,
        GEMINI_CLI_HOME: project.home,
        GEMINI_CLI_TRUST_WORKSPACE: "true",
      },
    };
  },
};

export const opencode = {
  name: "opencode",
  write: (filePath, content) => ({ tool: "write", input: { filePath, content } }),
  shell: (command) => ({ tool: "bash", input: { command } }),
  launch(url, project) {
    const provider = {
      npm: "@ai-sdk/anthropic",
      options: { baseURL: `${url}/v1`, apiKey: KEY },
      models: { model: {} },
    };
    project.write(
      "~/.config/opencode/opencode.json",
      JSON.stringify({ model: "scripted/model", provider: { scripted: provider } }),
    );
    return {
      program: installed(`opencode-${PLATFORM}/bin/opencode`),
      args: ["run", "Go."],
      // With a plugin it tries to install packages, and would retry for a minute.
      env: {
        OPENCODE_DISABLE_MODELS_FETCH: "1",
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        npm_config_offline: "true",
      },
    };
  },
};

/**
 * Has the runtime make the script's calls in the project, or in the folder `options.from`.
 * Returns what the model was told of each.
 */
export async function play(runtime, project, script, options = {}) {
  assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "start the suite with tests/e2e/run");
  const model = await startModel(script);
  try {
    const { program, args, env } = runtime.launch(model.url, project, options);
    const output = await project.run(program, args, { env, from: options.from });
    script.forEach((call, step) =>
      assert.ok(!call || step in model.results, `no result of call ${step}:\n${output}`),
    );
    return model.results;
  } finally {
    model.stop();
  }
}
