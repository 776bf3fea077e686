const windows = native.platform === "win32";

return {
  EOL: windows ? "\r\n" : "\n",
  devNull: windows ? "NUL" : "/dev/null",
  platform: () => native.platform,
  arch: () => native.arch,
  type: () => ({ win32: "Windows_NT", darwin: "Darwin", linux: "Linux" })[native.platform],
  tmpdir: () => native.tmpdir().replace(/(.)[\\/]$/, "$1"),
  homedir: native.homedir,
  hostname: native.hostname,
  release: native.release,
  uptime: native.uptime,
  totalmem: () => native.memory()[0],
  freemem: () => native.memory()[1],
  availableParallelism: () => native.cpus,
  cpus: native.processors,
  loadavg: native.loadavg,
  userInfo: () => ({ username: native.username(), homedir: native.homedir() }),
};
