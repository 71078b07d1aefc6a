// The target, and how it was recorded.
/* global byId, duration, make, plural, sizeText */
/* exported drawMachine */
"use strict";

/** @param {string} word */
function shellWord(word) {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replace(/'/g, "'\\''")}'`;
}

/** @param {Capture} capture */
function drawMachine(capture) {
  const { machine, firstTime, lastTime, sliceLength } = capture.data;
  const cpus = machine.cpus && plural(machine.cpus, "CPU");
  const memory = machine.memoryKib && sizeText(machine.memoryKib * 1024);
  const length = lastTime > firstTime && duration(lastTime - firstTime);
  const facts = {
    Host: machine.host,
    Kernel: machine.release && `Linux ${machine.release}`,
    Architecture: machine.arch,
    CPU: [machine.cpu, machine.cpuId].filter(Boolean).join(" · "),
    "CPUs online": machine.cpus && String(machine.cpus),
    Memory: memory,
    "perf's version": machine.perfVersion,
    "Command line": machine.command.map(shellWord).join(" "),
    Samples: length && `${length}, from ${capture.timeText(firstTime)} to ${capture.timeText(lastTime)} s`,
    "Ranges of time": length && `in steps of ${duration(sliceLength)}`,
  };
  const host = machine.host !== document.title && machine.host;
  byId("summary").textContent = [host, facts.Kernel, machine.arch, cpus, memory, length].filter(Boolean).join(" · ");
  byId("machine-facts").replaceChildren(
    ...Object.entries(facts).flatMap(([name, text]) => [make("dt", name), make(text ? "dd" : "dd.quiet", text || "not recorded")])
  );
}
