import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { MODES, press, sees, visit } from "./rig.mjs";
import { field, scenario } from "./scenario.mjs";

const MARKUP = `</textarea></title>"'><img src=x id=planted>`;
const quoted = JSON.stringify(MARKUP);

scenario(
  "paths, commands and names stay text",
  async (page, project) => {
    project.write("docs/<img src=x id=planted>.md", "");
    project.edit("implementer", `src/auth/${MARKUP}`);
    project.command("implementer", "git push '<img src=x id=planted>\u202e'");
    project.edit(MARKUP, "a");
    const trial = `try?${new URLSearchParams({ mode: "docs", text: MARKUP })}`;
    const pages = [
      ["modes"],
      ["mode?slug=odd"],
      ["edit?slug=docs"],
      [trial],
      [`modes?${new URLSearchParams({ done: MARKUP, text: MARKUP })}`],
      [`mode?${new URLSearchParams({ slug: MARKUP })}`],
      ["activity", ".totals"],
      ["approvals"],
    ];
    for (const [address, latePart] of pages) {
      await visit(page, address);
      await sees(page.locator("main"), "<img src=x id=planted>");
      if (latePart) await page.locator(latePart).waitFor();
      assert.equal(await page.locator("#planted").count(), 0, address);
    }
    await sees(page, "\\u{202e}");
    await visit(page, "edit?slug=odd");
    assert.equal(await field(page, "roleDefinition").inputValue(), MARKUP);
    await field(page, "description").fill(MARKUP);
    await press(page, "Review the change");
    await sees(page.locator(".lines"), "<img src=x id=planted>");
    assert.equal(await field(page, "description").inputValue(), MARKUP);
    assert.equal(await page.locator("#planted").count(), 0);
  },
  { modes: `${MODES}  - {slug: odd, name: ${quoted}, roleDefinition: ${quoted}, groups: []}\n` },
);

scenario(
  "another port of this host learns nothing, and its pages can do nothing",
  async (page, project, t) => {
    const id = project.command("implementer", "git push").approval_id;
    const target = new URL("approvals", page.url()).href;
    const seen = [];
    // Even a page that knew the token would be refused.
    const other = http.createServer((request, response) => {
      seen.push(JSON.stringify([request.url, request.headers]));
      response.setHeader("content-type", "text/html");
      response.end(
        `<form method=post action="${target}"><input name=id value=${id}><button name=answer value=once>Go`,
      );
    });
    t.after(() => other.close());
    await once(other.listen(0, "127.0.0.1"), "listening");
    const address = `http://127.0.0.1:${other.address().port}/`;
    await page.evaluate((address) => void (location.href = address), address);
    await press(page, "Go");
    await sees(page, "did not come from the console's own page");
    assert.equal(project.command("implementer", "git push").verdict, "ask");
    assert.ok(!seen.join().includes(new URL(project.url).searchParams.get("token")));
    assert.deepEqual(await project.context.cookies(), []);
    project.faults = project.faults.filter((fault) => !fault.startsWith(address));
  },
);

scenario("a request is approved by keyboard alone", async (page, project) => {
  project.command("implementer", "git push");
  for (const name of ["Approvals", "Approve once"]) {
    const isFocused = () =>
      page.evaluate(
        (name) =>
          document.activeElement.matches(":is(a, button):focus-visible") &&
          document.activeElement.textContent.startsWith(name),
        name,
      );
    for (let presses = 0; !(await isFocused()); presses++) {
      assert.ok(presses < 10, `Tab does not reach ${name}`);
      await page.keyboard.press("Tab");
    }
    await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
  }
  assert.equal(project.command("implementer", "git push").verdict, "allow");
});

scenario(
  "every page fits a narrow, dark screen",
  async (page, project) => {
    project.command("implementer", `git push ${"long-name".repeat(30)}`);
    for (const address of [
      "modes",
      "mode?slug=implementer",
      "edit?slug=implementer",
      "import",
      "try",
      "activity",
      "approvals",
    ]) {
      await visit(page, address);
      if (address === "activity") await page.locator(".chart").waitFor();
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340, address);
    }
    assert.equal(
      await page.evaluate(() => getComputedStyle(document.body).backgroundColor),
      "rgb(17, 19, 24)",
    );
  },
  { viewport: { width: 340, height: 700 }, colorScheme: "dark" },
);

scenario("a page says so when the console has stopped", async (page, project) => {
  project.console.kill();
  await sees(page, "The console is not answering");
});
