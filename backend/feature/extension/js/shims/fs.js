const { Buffer, bytesOf } = shim("buffer");
const { join, resolve } = shim("path");

function pathOf(path) {
  if (typeof path === "string" || Buffer.isBuffer(path)) return String(path);
  if (path?.href) return shim("url").fileURLToPath(path);
  throw new TypeError(`The "path" argument must be a string or a URL, not ${typeof path}`);
}
const optionsOf = (options) => (typeof options === "string" ? { encoding: options } : (options ?? {}));
const positionOf = (position) => (typeof position === "number" && position >= 0 ? position : null);
const milliseconds = (time) => Math.round(time instanceof Date ? time.getTime() : time * 1000);

class Entry {}
const kinds = {
  isFile: 0o100000,
  isDirectory: 0o040000,
  isSymbolicLink: 0o120000,
  isFIFO: 0o010000,
  isSocket: 0o140000,
};
for (const [name, kind] of Object.entries(kinds)) {
  Entry.prototype[name] = function () {
    return (this.mode & 0o170000) === kind;
  };
}
const entry = (fields) => Object.assign(new Entry(), fields);
const stats = (found) => entry({ ...found, mtime: new Date(found.mtimeMs) });

function* stat(operation, path, options) {
  try {
    return stats(yield [operation, { path: pathOf(path) }]);
  } catch (error) {
    if (error.code !== "ENOENT" || options?.throwIfNoEntry !== false) throw error;
  }
}

// Each operation is a generator that yields what Go must do, so one text serves the Sync, promise and callback forms.
// It may also yield the { answer } of a caller's function, which the last two forms await.
const simple = (operation, describe = () => ({})) =>
  function* (path, ...rest) {
    return yield [operation, { path: pathOf(path), ...describe(...rest) }];
  };
const onOpen = (operation) =>
  function* (fd) {
    return yield [operation, { fd }];
  };
const removal = ({ recursive, force } = {}) => ({ recursive, force });

const operations = {
  *readFile(path, options) {
    const { encoding } = optionsOf(options);
    const bytes = Buffer.from(
      yield typeof path === "number" ? ["read", { fd: path, length: 2 ** 31 }] : ["readFile", { path: pathOf(path) }],
    );
    return encoding ? bytes.toString(encoding) : bytes;
  },
  *writeFile(path, data, options) {
    const { encoding, flag = "w", mode = 0o666 } = optionsOf(options);
    yield [
      ...(typeof path === "number" ? ["write", { fd: path }] : ["writeFile", { path: pathOf(path), flag, mode }]),
      bytesOf(data, encoding),
    ];
  },
  appendFile: (path, data, options) => operations.writeFile(path, data, { flag: "a", ...optionsOf(options) }),
  stat: (path, options) => stat("stat", path, options),
  lstat: (path, options) => stat("lstat", path, options),
  *readdir(path, options) {
    const { recursive, withFileTypes } = optionsOf(options);
    const [found, folders] = [[], [""]];
    for (const folder of folders) {
      const parentPath = folder ? join(pathOf(path), folder) : pathOf(path);
      for (const [name, mode] of yield ["readdir", { path: parentPath }]) {
        const inside = folder ? join(folder, name) : name;
        found.push(withFileTypes ? entry({ name, mode, parentPath, path: parentPath }) : inside);
        if (recursive && mode === kinds.isDirectory) folders.push(inside);
      }
    }
    return found;
  },
  *mkdtemp(prefix) {
    const path = prefix + crypto.randomUUID().slice(0, 6);
    yield ["mkdir", { path, mode: 0o700 }];
    return path;
  },
  *cp(source, target, options = {}) {
    const { recursive, force = true, errorOnExist, filter } = options;
    [source, target] = [pathOf(source), pathOf(target)];
    if (filter && !(yield { answer: filter(source, target) })) return;
    const [from, to] = [resolve(source), resolve(target)];
    const found = yield* stat("lstat", from);
    if (recursive && found.isDirectory()) {
      if (join(to, "/").startsWith(join(from, "/"))) throw new Error(`Cannot copy ${from} into itself`);
      yield ["mkdir", { path: to, recursive, mode: 0o777 }];
      for (const name of yield* operations.readdir(from))
        yield* operations.cp(join(source, name), join(target, name), options);
    } else if (force || !(yield* stat("lstat", to, { throwIfNoEntry: false }))) {
      yield ["mkdir", { path: join(to, ".."), recursive: true, mode: 0o777 }];
      yield* found.isSymbolicLink()
        ? operations.symlink(yield* operations.readlink(from), to)
        : operations.copyFile(from, to);
    } else if (errorOnExist) {
      throw Object.assign(new Error(`Target already exists: ${to}`), { code: "ERR_FS_CP_EEXIST" });
    }
  },
  mkdir: simple("mkdir", (options) => ({
    recursive: options?.recursive,
    mode: typeof options === "number" ? options : (options?.mode ?? 0o777),
  })),
  rm: simple("rm", removal),
  rmdir: simple("rmdir", removal),
  unlink: simple("unlink"),
  rename: simple("rename", (to) => ({ to: pathOf(to) })),
  copyFile: simple("copyFile", (to, mode) => ({ to: pathOf(to), flag: mode & 1 ? "wx" : "w" })),
  symlink: simple("symlink", (to) => ({ to: pathOf(to) })),
  readlink: simple("readlink"),
  statfs: simple("statfs"),
  realpath: (path) => simple("realpath")(resolve(pathOf(path))),
  chmod: simple("chmod", (mode) => ({ mode: typeof mode === "string" ? parseInt(mode, 8) : mode })),
  utimes: simple("utimes", (atime, mtime) => ({ atime: milliseconds(atime), mtime: milliseconds(mtime) })),
  access: simple("access", (mode) => ({ mode })),
  open: simple("open", (flag = "r", mode = 0o666) => ({ flag, mode })),
  close: onOpen("close"),
  fsync: onOpen("fsync"),
  *fstat(fd) {
    return stats(yield ["fstat", { fd }]);
  },
  *read(fd, into, offset = 0, length = into.byteLength - offset, position) {
    if (typeof offset === "object")
      return yield* operations.read(fd, into, offset?.offset, offset?.length, offset?.position);
    return Buffer.from(yield ["read", { fd, length, position: positionOf(position) }]).copy(bytesOf(into), offset);
  },
  *write(fd, data, offset, length, position) {
    if (typeof data === "string") return yield ["write", { fd, position: positionOf(offset) }, bytesOf(data, length)];
    return yield [
      "write",
      { fd, position: positionOf(position) },
      bytesOf(data)
        .subarray(offset ?? 0)
        .subarray(0, length),
    ];
  },
};

function explained(error, [syscall, { path }]) {
  const reason = error.message.split(": ").at(-1);
  const message = `${error.code ? `${error.code}: ` : ""}${reason}, ${syscall}${path === undefined ? "" : ` '${path}'`}`;
  return Object.assign(error, { message, syscall, path });
}

function now(steps) {
  let step = steps.next();
  while (!step.done) {
    let result;
    try {
      result = Array.isArray(step.value) ? native.run(false, ...step.value) : step.value.answer;
    } catch (error) {
      step = steps.throw(explained(error, step.value));
      continue;
    }
    step = steps.next(result);
  }
  return step.value;
}

async function later(steps) {
  let step = steps.next();
  while (!step.done) {
    if (!Array.isArray(step.value)) {
      step = steps.next(await step.value.answer);
      continue;
    }
    step = await native.run(true, ...step.value).then(
      (result) => steps.next(result),
      (error) => steps.throw(explained(error, step.value)),
    );
  }
  return step.value;
}

const constants = { F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4, COPYFILE_EXCL: 1 };
const fs = { constants, watch: (...values) => shim("watch").watch(pathOf(values.shift()), ...values) };
const promises = { constants };
for (const [name, operation] of Object.entries(operations)) {
  const promised = async (...values) => later(operation(...values));
  promises[name] = promised;
  fs[`${name}Sync`] = (...values) => now(operation(...values));
  fs[name] = (...values) => {
    const callback = values.pop();
    const buffer = name === "read" || name === "write" ? [values[1]] : [];
    promised(...values).then((result) => callback(null, result, ...buffer), callback);
  };
}

fs.existsSync = (path) => {
  try {
    return Boolean(fs.statSync(path));
  } catch {
    return false;
  }
};

const { open } = promises;
promises.open = async (...values) => {
  const fd = await open(...values);
  const on =
    (name) =>
    (...rest) =>
      promises[name](fd, ...rest);
  return {
    fd,
    close: on("close"),
    stat: on("fstat"),
    sync: on("fsync"),
    readFile: on("readFile"),
    writeFile: on("writeFile"),
    appendFile: on("writeFile"),
    async read(...values) {
      if (values[0]?.byteLength === undefined) values = [values[0]?.buffer ?? Buffer.alloc(16384), values[0]];
      return { bytesRead: await on("read")(...values), buffer: values[0] };
    },
    write: async (buffer, ...rest) => ({ bytesWritten: await on("write")(buffer, ...rest), buffer }),
  };
};

return { ...fs, promises };
