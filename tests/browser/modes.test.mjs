import assert from "node:assert/strict";
import fs from "node:fs";
import { MODES, follow, press, sees, visit } from "./rig.mjs";
import { field, scenario } from "./scenario.mjs";

const shown = (project, slug) => JSON.parse(project.modegate(["modes", "show", slug, "--json"]));

async function reviewAndSave(page) {
  await press(page, "Review the change");
  await press(page, "Save");
  await page.getByRole("status").waitFor();
}

scenario(
  "the table shows rights, sources and faults, and can be searched",
  async (page) => {
    const row = (name) => page.getByRole("row").filter({ has: page.getByRole("link", { name }) });
    assert.match(
      await row("Docs writer").innerText(),
      /docs · project\s+yes\s+only \^docs\/\.\*\\\.md\$\s+no/,
    );
    assert.match(await row("Architect").innerText(), /built-in/);
    assert.match(await row("Broken").innerText(), /disabled.*fileregex/);
    await sees(page.locator(".findings"), "did you mean `fileRegex`?");
    await page.getByLabel("Find").fill("TOUCHES no");
    await row("Reviewer").waitFor({ state: "detached" });
    assert.equal(await page.locator("tbody tr").count(), 1);
  },
  {
    modes: `${MODES}  - {slug: broken, name: Broken, roleDefinition: x, groups: [[edit, {fileregex: x}]]}\n`,
  },
);

scenario(
  "a policy that does not load shows where it is wrong",
  async (page) => {
    await sees(page, "The policy does not load");
    await sees(page, /modegate\.yaml:\d+:\d+/);
  },
  { modes: "customModes:\n  - slug: [a\n" },
);

scenario("a mode's page shows the ceiling over it", async (page, project) => {
  const ceiling =
    "customModes: [{slug: default, name: All, roleDefinition: x, groups: [[read, {deny: [vault/]}]]}]";
  project.write(`${project.home}/.config/modegate/ceiling.yaml`, ceiling);
  await page.reload();
  await sees(page, "further limits apply");
  await follow(page, "Docs writer");
  await sees(page.locator(".card", { hasText: "must also pass" }), "vault/");
});

scenario("a new global mode gets every field and limit", async (page, project) => {
  await follow(page, "New mode");
  for (const name of ["Global, for all projects", /^Edit/, /^Commands/, /^MCP/, /^Browser/]) {
    await page.getByRole(typeof name === "string" ? "radio" : "checkbox", { name }).check();
  }
  for (const group of ["command", "mcp", "browser", "modes"])
    await field(page, `${group}.onlyListed`).check();
  const texts = {
    name: "Release 🚀",
    slug: "release",
    description: "Cuts releases",
    roleDefinition: 'You release.\n\nCarefully: "yes".',
    whenToUse: "On Fridays",
    customInstructions: "- Tag it",
    "read.deny": "secrets/\n\n  *.pem  ",
    "edit.fileRegex": "^CHANGELOG\\.md$",
    "edit.description": "The changelog",
    "command.allow": "git\nnpm run",
    "command.ask": "git push",
    "command.trust": "npm run dev",
    "command.products": "out/",
    "browser.allow": "docs.rs",
    "modes.allow": "docs",
  };
  for (const [name, text] of Object.entries(texts)) await field(page, name).fill(text);
  await field(page, "command.unclear").selectOption("deny");
  await reviewAndSave(page);

  const mode = shown(project, "release");
  assert.deepEqual(
    [
      mode.source,
      mode.name,
      mode.description,
      mode.role_definition,
      mode.when_to_use,
      mode.custom_instructions,
    ],
    [
      "global",
      texts.name,
      texts.description,
      texts.roleDefinition,
      texts.whenToUse,
      texts.customInstructions,
    ],
  );
  const command = {
    allow: ["git", "npm run"],
    ask: ["git push"],
    trust: ["npm run dev"],
    products: ["out/"],
  };
  assert.deepEqual(mode.groups, [
    { group: "read", deny: ["secrets/", "*.pem"] },
    { group: "edit", file_regex: "^CHANGELOG\\.md$", description: "The changelog" },
    { group: "browser", allow: ["docs.rs"] },
    { group: "command", ...command, unclear: "deny" },
    { group: "mcp", allow: [] },
    { group: "modes", allow: ["docs"] },
  ]);
  assert.equal(project.read("modegate.yaml"), MODES);
});

scenario(
  "a regex is tried on real files, and saved after its diff with the comments kept",
  async (page, project) => {
    await visit(page, "edit?slug=docs");
    await sees(page, "Admits 2 files");
    await field(page, "edit.fileRegex").fill("(");
    await sees(page, "not a valid regex");
    await field(page, "edit.fileRegex").fill(".md$");
    await sees(page, "Admits 3 files");
    await sees(page, /The pattern .* Fix: write '\\\.md\$'/);
    await field(page, "edit.fileRegex").fill("\\.md$");
    await press(page, "Review the change");
    assert.match(
      await page.locator(".diff tbody").innerText(),
      /docs\s+wider\s+edit\s+deny → allow/,
    );
    assert.match(await page.locator("del").innerText(), /\^docs/);
    assert.equal(project.read("modegate.yaml"), MODES);

    await press(page, "Back to the form");
    assert.equal(await field(page, "edit.fileRegex").inputValue(), "\\.md$");
    await reviewAndSave(page);
    assert.equal(project.edit("docs", "README.md").verdict, "allow");
    for (const comment of MODES.match(/#.*/g))
      assert.ok(project.read("modegate.yaml").includes(comment), comment);
  },
);

scenario("trusting a command shows as a wider right", async (page) => {
  await visit(page, "edit?slug=implementer");
  await field(page, "command.trust").fill("npm run dev");
  await press(page, "Review the change");
  await sees(page.locator(".diff"), "wider");
  await sees(page.locator(".diff"), "now runs unconfined");
});

scenario("a faulty change is refused with what was typed still there", async (page, project) => {
  await visit(page, "edit?slug=docs");
  await field(page, "name").fill("Scribe");
  await field(page, "edit.fileRegex").fill("*.md");
  await press(page, "Review the change");
  await sees(page.getByRole("alert"), "would be disabled");
  assert.equal(await field(page, "name").inputValue(), "Scribe");
  assert.equal(project.read("modegate.yaml"), MODES);
});

scenario("a change made on disk meanwhile is never overwritten unseen", async (page, project) => {
  await visit(page, "edit?slug=docs");
  await field(page, "name").fill("Mine");
  const theirs = MODES.replace("Docs writer", "Theirs").replace(
    "- read\n",
    "- [read, {deny: [a]}]\n",
  );
  project.write("modegate.yaml", theirs);
  await press(page, "Review the change");
  await sees(page.getByRole("alert"), "Theirs");
  assert.equal(await field(page, "read.deny").inputValue(), "a");

  await press(page, "Review the change");
  await sees(page, "Nothing is saved yet");
  project.write("modegate.yaml", `${theirs}# Later still.\n`);
  await press(page, "Save");
  await sees(page, "the files changed on disk");
  assert.equal(shown(project, "docs").name, "Theirs");
  await press(page, "Save");
  await sees(page, "Saved to modegate.yaml");
  assert.equal(
    project.read("modegate.yaml"),
    `${theirs.replace("Theirs", "Mine")}# Later still.\n`,
  );
});

scenario(
  "a built-in mode is overridden, and deleting that shows that it comes back",
  async (page, project) => {
    await visit(page, "edit?slug=code");
    await page.getByRole("checkbox", { name: /^Commands/ }).uncheck();
    await reviewAndSave(page);
    assert.equal(project.command("code", "make").verdict, "deny");
    await press(page, "Delete…");
    await sees(page, "the built-in mode reappears");
    await press(page, "Save");
    await sees(page, "Removed code");
    assert.equal(project.read("modegate.yaml"), MODES);
  },
);

scenario("a mode is previewed, exported and imported with its rules", async (page, project) => {
  project.write(".modegate/rules-docs/style.md", "Use short sentences.\n");
  await follow(page, "Docs writer");
  assert.equal(
    `${await page.locator(".prompt").innerText()}\n`,
    project.modegate(["modes", "prompt", "docs"]),
  );
  const [download] = await Promise.all([page.waitForEvent("download"), follow(page, "Export")]);
  const exported = fs.readFileSync(await download.path(), "utf8");
  assert.equal(exported, project.modegate(["modes", "export", "docs"]));

  await visit(page, "import");
  await field(page, "yaml").fill("customModes: 3");
  await press(page, "Review the change");
  await page.getByRole("alert").waitFor();
  const buffer = Buffer.from(`\ufeff${exported.replace("slug: docs", "slug: manual")}`, "utf16le");
  await page
    .getByLabel("Choose a file")
    .setInputFiles({ name: "docs.yaml", mimeType: "text/yaml", buffer });
  await page.waitForFunction(() => document.getElementById("yaml").value.includes("manual"));
  await reviewAndSave(page);
  assert.equal(project.read(".modegate/rules-manual/style.md"), "Use short sentences.\n");
});

scenario(
  "the current mode, the default mode and the sticky model are set",
  async (page, project) => {
    await page.getByLabel("Current mode").selectOption("reviewer");
    await press(page, "Switch");
    await sees(page, "now run in reviewer");
    assert.equal(project.modegate(["use"]), "reviewer\n");
    await page.getByLabel("Project's default").selectOption("docs");
    await press(page, "Set");
    await press(page, "Save");
    await sees(page, "Saved to");
    assert.match(project.read("modegate.yaml"), /^defaultMode: docs$/m);
    await follow(page, "Docs writer");
    await page.getByLabel("Sticky model").fill("small-1");
    await press(page, "Set");
    await sees(page, "The model is set");
    assert.equal(project.modegate(["modes", "model", "docs"]), "small-1\n");
  },
);
