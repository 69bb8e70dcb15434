import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Project, launch } from "./rig.mjs";

const browser = await launch();
after(() => browser.close());

/** Every test also fails on a script error, a breach of the content policy or a request to elsewhere. */
export function scenario(name, steps, { modes, ...pageOptions } = {}) {
  test(name, async (t) => {
    const project = new Project(modes);
    t.after(() => project.close());
    await steps(await project.open(browser, pageOptions), project, t);
    assert.deepEqual(project.faults, []);
  });
}

export const field = (page, name) => page.locator(`[name="${name}"]`);
