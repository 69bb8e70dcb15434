// Saves every page and state, light, dark and narrow, into the folder that is named.

import { MODES, Project, launch, press, sees, stretchLog, visit } from "./rig.mjs";

const folder = process.argv[2];
const browser = await launch();
const project = new Project();
const page = await project.open(browser);

async function shoot(name) {
  const looks = [
    ["light", "light", 1200],
    ["dark", "dark", 1200],
    ["narrow", "light", 380],
  ];
  for (const [look, colorScheme, width] of looks) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 600 });
    await page.screenshot({ path: `${folder}/${name}-${look}.png`, fullPage: true });
  }
}

async function show(name, address, awaited) {
  await visit(page, address);
  await sees(page, awaited);
  await shoot(name);
}

try {
  await show("activity-empty", "activity", "No decisions yet");
  await show("approvals-empty", "approvals", "Nothing is waiting");

  for (const file of ["src/main.ts", "src/cart.ts", "tests/cart.test.ts"]) {
    project.call("reviewer", "read_file", { path: file });
    project.edit("implementer", file);
    project.command("implementer", "npm test");
  }
  project.edit("docs", "src/main.ts");
  project.edit("docs", "docs/guide.md");
  const first = project.command("implementer", "git push").approval_id;
  stretchLog(project.log, 5000, 20);
  project.modegate(["approve", first, "--for", "1h"]);
  project.command("implementer", "git push");
  project.command("implementer", "git push origin feature/checkout");
  project.edit("implementer", "src/auth/login.ts");
  project.modegate(["use", "implementer"]);

  await show("modes", "modes", /Lint finds|Faults and warnings/);
  // This one is docs/console.png.
  await page.setViewportSize({ width: 1100, height: 541 });
  await page.screenshot({ path: `${folder}/console.png` });
  await show("mode", "mode?slug=implementer", "Prompt");
  await show("import", "import", "Choose a file");
  await show(
    "try",
    "try?mode=implementer&tool=execute_command&text=touch README.md; git push",
    "It is refused",
  );
  await show("activity", "activity", "Commonest objections");
  await show("approvals", "approvals", "wants to");
  await page.getByRole("button", { name: "Always allow…" }).first().click();
  await sees(page, "Nothing is saved yet");
  await shoot("always");
  await visit(page, "edit?slug=implementer");
  await page.locator('[name="edit.fileRegex"]').fill("^src/|.md$");
  await sees(page, "Fix: write");
  await shoot("edit");
  await press(page, "Review the change");
  await sees(page, "Nothing is saved yet");
  await shoot("review");

  await show("error", "mode?slug=dcos", "That did not work");
  project.write("modegate.yaml", MODES.replace("fileRegex", "fileregex"));
  await show("modes-disabled", "modes", "Faults and warnings");
  project.write("modegate.yaml", MODES.replace("groups: [read,", "groups: [[read,"));
  await show("modes-refused", "modes", "does not load");
  await show("locked", "/", "does not open");
} finally {
  await project.close();
  await browser.close();
}
