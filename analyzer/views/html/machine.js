// The module map and doctor's findings.
/* global barCell, byId, count, make, makeButton, percent */
/* exported drawModules, drawFindings */
"use strict";

/** @param {number} bytes */
function sizeText(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 1024 ** 2).toFixed(1)} MiB`;
}

/**
 * Its button shows and hides a row for each section.
 * @param {Region} region
 */
function regionName(region) {
  if (!region.sections.length) return make("td", region.name);
  const rows = region.sections.map(({ name, address, size, source }) => {
    const end = `0x${(BigInt(address) + BigInt(size)).toString(16)}`;
    const cells = [make("td.mono", address), make("td.mono", end), make("td.number", sizeText(size))];
    return make("tr.section", make("td"), make("td"), make("td", name), ...cells, make("td", source));
  });
  const cell = make("td");
  const button = makeButton("button", region.name, () => {
    const opens = !rows[0].isConnected;
    button.setAttribute("aria-expanded", String(opens));
    if (opens) /** @type {Element} */ (cell.parentNode).after(...rows);
    else rows.forEach((row) => row.remove());
  });
  button.setAttribute("aria-expanded", "false");
  cell.append(button);
  return cell;
}

/** @param {PageData} data */
function drawModules({ kernelMap, findings }) {
  const samples = new Map(findings.images.map((image) => [image.name, image]));
  byId("slide").textContent = `KASLR slide: ${kernelMap.slide || "unknown"}. Shares are of all the capture's samples.`;
  for (const region of kernelMap.regions) {
    const image = samples.get(region.image) || { selfSamples: 0, stackSamples: 0 };
    const source = make("td", region.source === "inferred" ? make("span.badge.warning", "inferred") : region.source);
    if (region.evidence) source.title = region.evidence;
    byId("module-rows").append(
      make(
        "tr",
        barCell("td", image.selfSamples, findings.samples),
        barCell("td", image.stackSamples, findings.samples),
        regionName(region),
        make("td.mono", region.start || ""),
        make("td.mono", region.end || ""),
        make("td.number", region.start && region.end ? sizeText(Number(BigInt(region.end) - BigInt(region.start))) : ""),
        source,
        make("td", region.checked),
        make("td.mono.quiet", region.buildId)
      )
    );
  }
}

/**
 * @param {ImageFinding} image
 * @param {number} samples
 */
function imageCard(image, samples) {
  const tone = image.lacksNames ? "bad" : image.status === "ok" ? "good" : "warning";
  const shares = [`self ${percent(image.selfSamples, samples)}`, `in stack ${percent(image.stackSamples, samples)}`];
  if (image.unnamedSamples) shares.push(`unnamed frames in ${percent(image.unnamedSamples, samples)}`);
  const summary = make(
    "summary",
    make(`span.badge.${tone}`, image.status),
    make("b", image.name),
    make("span.quiet", shares.join(" · "))
  );
  const facts = image.facts.flatMap(([label, text]) => [make("dt", label), make("dd.mono", text)]);
  const card = make("details.card", summary, make("dl", ...facts));
  card.toggleAttribute("open", image.lacksNames);
  return card;
}

/** @param {Findings} findings */
function drawFindings({ samples, problems, images, sendCommand }) {
  const troubles = problems.length + images.filter((image) => image.lacksNames).length;
  const pane = byId("findings");
  if (troubles) byId("tab-findings").append(make("span.badge.warning", count(troubles)));
  pane.append(make("h2", "The recording"));
  for (const [text, remedy] of problems) pane.append(make("div.card", make("b", text), make("p", remedy)));
  if (!problems.length) pane.append(make("p", `Nothing is wrong with its ${count(samples)} samples.`));
  if (sendCommand) {
    pane.append(make("h2", "Ask the sender to run"), make("pre.card", sendCommand));
    pane.append(make("p.quiet", "Then give its result to postperf with --images."));
  }
  pane.append(make("h2", "Images with samples"));
  for (const lacksNames of [true, false]) {
    for (const image of images.filter((each) => each.lacksNames === lacksNames)) pane.append(imageCard(image, samples));
  }
}
