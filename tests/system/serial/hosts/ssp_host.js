// A kiosk on the npm package encrypted-smiley-secure-protocol.
// Usage: node ssp_host.js PORT plain|encrypted. It returns every third note and exits when the
// device has restarted.
const crypto = require("crypto");
const SSP = require("encrypted-smiley-secure-protocol");

// The driver asks OpenSSL for 16-bit Diffie-Hellman groups, which it no longer makes.
crypto.createDiffieHellman = () => ({ getPrime: () => Buffer.from(crypto.generatePrimeSync(16)) });

const [port, mode] = process.argv.slice(2);
const say = (word, value) => console.log(`kiosk ${word} ${value}`);
const ssp = new SSP({ id: 0, timeout: 1000 });
let values = [];
let offers = 0;

const exec = ssp.exec.bind(ssp);
ssp.exec = async (...command) => {
  const result = await exec(...command);
  if (result.status === "KEY_NOT_SET") process.exit(0);
  return result;
};
ssp.on("DISABLED", () => process.exit(0));
ssp.on("CREDIT_NOTE", ({ channel }) => say("credit", values[channel - 1]));
ssp.on("READ_NOTE", ({ channel }) => {
  if (channel > 0 && ++offers % 3 === 2) ssp.command("REJECT_BANKNOTE");
});
process.on("SIGTERM", () => process.exit(0));

(async () => {
  await ssp.open(port);
  await ssp.command("SYNC");
  await ssp.command("HOST_PROTOCOL_VERSION", { version: 6 });
  if (mode === "encrypted") await ssp.initEncryption();
  values = (await ssp.command("SETUP_REQUEST")).info.expanded_channel_value;
  await ssp.command("SET_CHANNEL_INHIBITS", { channels: values.map(() => 1) });
  await ssp.enable();
})();
