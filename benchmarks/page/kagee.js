// kagee's web build, on WebGL2.

const BUILD = "/site/kagee.js";
const { Player } = await import(BUILD);

/** @type {import("./contest.js").Contestant} */
export default async function (canvas, folder) {
  const player = await Player.create(canvas, { backend: "webgl2", msaa: 1 });
  await player.open(`${folder}scene.toml`);
  return (seconds) => player.draw(seconds);
}
