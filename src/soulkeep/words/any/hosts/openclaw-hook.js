import { execFile } from "node:child_process";

const commands = COMMANDS;

function hook(moment, cwd) {
  const [program, ...rest] = commands[moment];
  return new Promise((resolve) => {
    const child = execFile(program, rest, { timeout: 10000 }, (error, output) => resolve(error ? "" : output.trim()));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ cwd }));
  });
}

export default async function (event) {
  if (event.type === "command") {
    await hook("end");
    return;
  }
  // The prompt is built afresh for every turn, so it holds this once.
  const content = await hook("start", event.context.workspaceDir);
  if (content) {
    const name = "SOULKEEP.md";
    event.context.bootstrapFiles.push({ name, path: name, content, missing: false });
  }
}
