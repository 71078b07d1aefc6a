// What doctor says, with each image's share of what is shown.
/* global byId, count, make */
/* exported drawFindings, drawTroubleCount */
"use strict";

/**
 * @param {ImageFinding} image
 * @param {string[]} shares
 */
function imageCard(image, shares) {
  const tone = image.lacksNames ? "bad" : image.status === "ok" ? "good" : "warning";
  const summary = make(
    "summary",
    make(`span.badge.${tone}`, image.status),
    make("b", image.name),
    make("span.quiet", shares.filter(Boolean).join(" · "))
  );
  const facts = image.facts.flatMap(([label, text]) => [make("dt", label), make("dd.mono", text)]);
  const card = make("details.card", summary, make("dl", ...facts));
  card.toggleAttribute("open", image.lacksNames);
  return card;
}

/**
 * The images that are in a stack of what is shown. Those that lack names come first.
 * @param {Profile} profile
 */
function shownImages(profile) {
  const { images } = profile.capture.data.findings;
  const names = images.map((image) => image.name);
  const costs = profile.imageCosts(names);
  const unnamed = profile.imageCosts(names, (label) => label.name.startsWith("["));
  return images
    .map((image, i) => ({ image, ...costs[i], unnamed: unnamed[i].total }))
    .filter(({ total }) => total.samples)
    .sort((a, b) => Number(b.image.lacksNames) - Number(a.image.lacksNames) || b.self.period - a.self.period);
}

/** @param {Profile} profile */
function drawTroubleCount(profile) {
  const { problems } = profile.capture.data.findings;
  const troubles = problems.length + shownImages(profile).filter(({ image }) => image.lacksNames).length;
  byId("troubles").textContent = count(troubles);
  byId("troubles").hidden = !troubles;
}

/** @param {Profile} profile */
function drawFindings(profile) {
  const { problems, sendCommand } = profile.capture.data.findings;
  const { sums } = profile;
  const images = shownImages(profile);
  const pane = byId("findings");
  pane.replaceChildren(make("h2", "The recording"));
  for (const [text, remedy] of problems) pane.append(make("div.card", make("b", text), make("p", remedy)));
  if (!problems.length) pane.append(make("p", "Nothing is wrong with it."));
  if (sendCommand && images.some(({ image }) => image.lacksNames)) {
    pane.append(make("h2", "Ask the sender to run"), make("pre.card", sendCommand));
    pane.append(make("p.quiet", "Then give its result to postperf with --images."));
  }
  pane.append(make("h2", `Images in the ${sums.amount(sums.kept)} shown`));
  for (const { image, self, total, unnamed } of images) {
    const lack = unnamed.samples ? `unnamed frames in ${sums.share(unnamed)}` : "";
    pane.append(imageCard(image, [`self ${sums.share(self)}`, `in stack ${sums.share(total)}`, lack]));
  }
}
