// Times the console in Chromium: first with three modes and a few records, then with 1,000 modes and a
// million records. Each figure is the median of five, from the request until the result is painted.

import fs from "node:fs";
import { MODES, Project, launch, stretchLog, visit } from "./rig.mjs";

const records = Number(process.argv[2] ?? 1_000_000);
const extraMode = (n) => `  - slug: team-${n}
    name: Team ${n}
    roleDefinition: You work on service ${n}.
    groups: [read, [edit, {fileRegex: '^services/s${n}/'}], [command, {deny: [git push]}]]\n`;

async function timed(page, act, selector) {
  const started = performance.now();
  await act();
  await page.waitForFunction((selector) => document.querySelector(selector), selector, {
    timeout: 300_000,
  });
  await page.evaluate(
    () => new Promise((painted) => requestAnimationFrame(() => setTimeout(painted))),
  );
  return Math.round(performance.now() - started);
}

async function measure(browser, modes, count) {
  const project = new Project(modes);
  try {
    for (let n = 0; n < 8; n++) project.edit("implementer", `src/file${n}.ts`);
    project.edit("docs", "src/main.ts");
    project.command("implementer", "git push");
    stretchLog(project.log, count, 24 * 30);
    const page = await project.open(browser);
    const open = (address, selector) => timed(page, () => visit(page, address), selector);
    const results = {
      "Activity, straight after start-up": await open("activity", ".decisions"),
      "its report, the first time": await timed(page, () => {}, ".chart"),
    };
    const steps = {
      Modes: () => open("modes", ".rights"),
      "one mode": () => open("mode?slug=docs", ".prompt"),
      "its form, with the files admitted": () => open("edit?slug=docs", ".admitted"),
      "the diff of a change": async () => {
        await visit(page, "edit?slug=docs");
        await page.locator('[name="edit.fileRegex"]').fill("^docs/");
        return timed(page, () => page.keyboard.press("Enter"), ".diff");
      },
      Try: () => open("try?mode=docs&text=src/main.ts", ".verdict"),
      Activity: () => open("activity", ".decisions"),
      "Activity with its report": () => open("activity", ".chart"),
      "Activity, for text that is nowhere": () => open("activity?text=nowhere", ".empty"),
      Approvals: () => open("approvals", ".request"),
    };
    for (const [name, step] of Object.entries(steps)) {
      const times = [];
      for (let n = 0; n < 5; n++) times.push(await step());
      results[name] = times.sort((a, b) => a - b)[2];
    }
    const status = `/proc/${project.console.pid}/status`;
    if (fs.existsSync(status)) {
      results["peak memory, MB"] = Math.round(
        fs.readFileSync(status, "utf8").match(/VmHWM:\s+(\d+)/)[1] / 1000,
      );
    }
    return results;
  } finally {
    await project.close();
  }
}

const browser = await launch();
const small = await measure(browser, MODES, 100);
const large = await measure(
  browser,
  MODES + Array.from({ length: 997 }, (_, n) => extraMode(n)).join(""),
  records,
);
await browser.close();
console.log("| ms | small | large | ratio |\n| --- | --- | --- | --- |");
for (const name of Object.keys(small)) {
  console.log(
    `| ${name} | ${small[name]} | ${large[name]} | ${(large[name] / small[name]).toFixed(1)} |`,
  );
}
