// The part of the address after its #.
// MLflow shows the page as a blob in a sandboxed frame, which may not change its own address. There it is a variable.
const IS_BLOB = location.protocol === "blob:";
let standIn = "";

const currentAddress = () => (IS_BLOB ? standIn : location.hash.slice(1));

function setAddress(address) {
  if (IS_BLOB) {
    standIn = address;
    dispatchEvent(new Event("hashchange"));
  } else {
    location.hash = address;
  }
}
