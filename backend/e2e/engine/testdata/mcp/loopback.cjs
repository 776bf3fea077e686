// Preloaded into the reference server, which would otherwise listen on every interface.
const { Server } = require("node:net");
const { listen } = Server.prototype;
Server.prototype.listen = function (port, ready) {
  return listen.call(this, Number(port), "127.0.0.1", ready);
};
