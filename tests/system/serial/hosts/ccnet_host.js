// A kiosk on the npm package cashcode-bv.
// Usage: node ccnet_host.js PORT. It returns every third note and exits when the device has
// restarted.
const { CCNet } = require("cashcode-bv");

const say = (word, value) => console.log(`kiosk ${word} ${value}`);
const validator = new CCNet.BillValidator(process.argv[2]);
let offers = 0;

validator.on("stacked", (bill) => say("credit", bill.amount));
validator.on("escrow", () => (++offers % 3 === 2 ? validator.retrieve() : validator.stack()));
validator.on("status", (status) => {
  if (["10", "11", "12"].includes(status)) process.exit(0);
});
process.on("SIGTERM", () => process.exit(0));

validator.connect().then(
  () => {
    validator.on("disabled", () => validator.begin());
    return validator.begin();
  },
  () => process.exit(0),
);
