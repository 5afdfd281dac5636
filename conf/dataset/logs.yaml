# For task=gas_content: your own logs and measurements. docs/gas-content.md lists the headers, units and rules.
_target_: cbm.gas_content.reading.dataset.read_logs
samples: null  # a table of well, depth, logs and the target
las: null  # in its place: a LAS file, or a folder of them
cores: null  # a table of well, depth (or top and bottom) and the target, matched to the logs by depth
wells: null  # a table of well, x, y and top, to tie the wells to seismic
target: gas_content  # or the header of another measured column
name: null  # null: the file's name

# The rest settles what the files leave unclear.
columns:  # the header or LAS mnemonic of each column
  well: null
  depth: null
  top: null
  bottom: null
  x: null
  y: null
  dt: null
  dts: null
  vp: null
  vs: null
  density: null
  gr: null
  resistivity: null
  neutron: null
  pef: null
units:  # such as ft, us/ft, km/s, kg/m3, % or scf/ton
  depth: null
  top: null
  bottom: null
  x: null
  y: null
  dt: null
  dts: null
  vp: null
  vs: null
  density: null
  neutron: null
  gr: null
  resistivity: null
  pef: null
  gas_content: null
encoding: null  # such as gbk or cp1251
decimal: null  # point or comma
