// The data that the C files in the folder above embed. Times are nanoseconds from a capture's origin.
/* exported readData */
"use strict";

/**
 * @typedef {object} Cells The samples of one row in one slice of time are a cell.
 * @property {boolean} hasTimes
 * @property {number} usualPeriod
 * @property {number[]} sliceSteps from the slice before; slice -1 is in no range of time
 * @property {number[]} sliceSizes how many cells each has
 * @property {number[]} rowSteps from the cell before in the slice
 * @property {number[]} counts
 * @property {number[]} [periods] 0 if each sample has the usual one, else 1 more than their sum
 *
 * @typedef {{name: string, isDuration: boolean, cells?: Cells, kinds?: number[]}} EventData
 * @typedef {{number: number, name: string, meaning: string, hasResults: boolean, leftOpen: number,
 *   acrossGaps: number, headings: string[]}} WaitKind
 * @typedef {{kind: number, isIdle: boolean, isSum: boolean, isSample: boolean, isEstimated: boolean,
 *   hasFailed: boolean, names: string[]}} WaitGroup
 * @typedef {{kinds: WaitKind[], groups: WaitGroup[], groupNumbers: number[], rows: number[],
 *   beginSteps: number[], lengths: number[]}} WaitData The columns have an item for each interval.
 *
 * @typedef {object} Listing
 * @property {string[][]} rows pieces of text, then a letter for the style of each
 * @property {number[]} sourceRows
 * @property {number} lanes
 * @property {number[][]} joins row, lanes that join it, lanes that go up from it, whether a target
 * @property {number[][]} jumps row and target row
 * @property {number[][]} calls row and label
 * @property {number[]} insnSteps each instruction's row, from that of the one before
 *
 * @typedef {{name: string, image: string, kind: string, isInlined: boolean, isInferred: boolean,
 *   listing: number, refusal?: string, key?: string}} LabelData
 * @typedef {LabelData & {index: number}} Label
 * @typedef {{name: string, pid: number, tid: number}} Task
 * @typedef {{name: string, address: string, size: number, source: string}} Section
 * @typedef {{name: string, image: string, start?: string, end?: string, source: string, checked: string,
 *   buildId: string, evidence: string | null, sections: Section[]}} Region
 * @typedef {{name: string, status: string, lacksNames: boolean, facts: string[][]}} ImageFinding
 * @typedef {{problems: string[][], images: ImageFinding[], sendCommand: string | null}} Findings
 * @typedef {{host: string | null, release: string | null, arch: string | null, cpu: string | null,
 *   cpuId: string | null, cpus: number, memoryKib: number, perfVersion: string | null, command: string[]}} Machine
 *
 * @typedef {object} CaptureData A row is a task, a CPU and a node; a node is a site under another node; a site is
 *   a label, and in listed code an instruction. -1 stands for none. A row with no node only counts towards totals.
 * @property {{side: number, number: number, divisor: number, leavesOutIdle: boolean}} [run] in a diff; a period over
 *   the divisor is a cost
 * @property {number} originSeconds
 * @property {number} firstTime
 * @property {number} lastTime
 * @property {number} sliceLength
 * @property {boolean} hasSourceText
 * @property {Machine} machine
 * @property {string[][]} filters the options that the page was made with
 * @property {number[][]} times the ranges of --time
 * @property {EventData[]} events
 * @property {WaitData} [waits]
 * @property {Listing[]} listings
 * @property {{slide?: string, regions: Region[]}} kernelMap
 * @property {Findings} findings
 * @property {LabelData[]} labels
 * @property {Task[]} tasks
 * @property {number[]} siteLabels
 * @property {number[]} siteListings
 * @property {number[]} siteInsns
 * @property {number[]} nodeClimbs how far before a node its parent is
 * @property {number[]} nodeSites
 * @property {number[]} rowTasks
 * @property {number[]} rowCpus
 * @property {number[]} rowNodes
 *
 * @typedef {{title: string, image: string, remarks: string, change: number, noise: number, isNoise: boolean,
 *   hasFailed: boolean, sides: {text: string, cost: number, symbol: string | null}[], places: string[]}} DiffEntry
 * @typedef {{outcome: string | null, verdict: string | null, caveat: string | null, isRelative: boolean,
 *   ignoresTasks: boolean, legend: string, sides: string[], entries: DiffEntry[]}} DiffData The first entry is the total.
 *
 * @typedef {{captures: CaptureData[], diff?: DiffData}} PageData
 * @typedef {{samples: number, period: number}} Weight
 */

/**
 * @param {string} base64 of gzip
 * @returns {Promise<PageData>}
 */
async function readData(base64) {
  const packed = atob(base64.trim());
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < packed.length; i++) bytes[i] = packed.charCodeAt(i);
  const gunzip = new (/** @type {any} */ (window).DecompressionStream)("gzip");
  return new Response(/** @type {ReadableStream} */ (new Response(bytes).body).pipeThrough(gunzip)).json();
}
