PYTHON ?= python3
BIN := .venv/bin

.PHONY: bench demo test lint packs

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

demo: .venv/installed
	$(BIN)/notegate simulate

test: .venv/installed
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# PARTS="side_by_side large_pack" runs only those.
bench: .venv/installed
	$(BIN)/pip install --quiet --editable '.[bench]'
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m tests.benchmarks.speed $(PARTS)

packs: .venv/installed
	$(BIN)/python -m notegate_calibration.enrolment.shipped "$${NOTEGATE_NOTES:-../shared/notes}"

# Other people's host drivers, for the serial protocols. serialport compiles against node's headers.
DRIVERS := tests/system/serial/hosts
.PHONY: drivers test-drivers

drivers: $(DRIVERS)/node_modules/installed .venv/installed
	$(BIN)/pip install --quiet eSSP6==1.0.8

$(DRIVERS)/node_modules/installed: $(DRIVERS)/package-lock.json
	command -v g++ || { apt-get update && apt-get install --yes g++; }
	command -v npm || { apt-get update && apt-get install --yes npm libnode-dev; }
	cd $(DRIVERS) && npm ci --ignore-scripts
	cd $(DRIVERS) && npm_config_nodedir="$$(node -p 'path.resolve(process.execPath, "../..")')" \
		npm explore @serialport/bindings -- npm run rebuild
	touch $@

test-drivers: drivers
	$(BIN)/pytest --numprocesses 3 tests/system/serial

# The operator's page and the browser kiosk. CHROMIUM names another browser binary.
.PHONY: test-browser
test-browser: .venv/installed
	command -v "$${CHROMIUM:-chromium}" || { apt-get update && apt-get install --yes --no-install-recommends chromium fonts-dejavu-core; }
	$(BIN)/pip install --quiet --editable '.[browser]'
	$(BIN)/pytest tests/system/web

# The drivers, the kernels, the unit and the installer on the real software beneath them.
# These need root on Debian, and keep their downloads in /var/cache/notegate-system-tests.
SYSTEM := $(BIN)/pytest --capture=no --tb=line --durations=0 --durations-min=5
.PHONY: test-system test-system-quick test-system-arm

test-system: .venv/installed
	$(SYSTEM) tests/system/pi

test-system-quick: .venv/installed
	$(SYSTEM) tests/system/pi -k 'not (test_arm or test_versions or bookworm)'

test-system-arm: .venv/installed
	$(SYSTEM) tests/system/pi/test_arm.py

.PHONY: diagram test-guards
diagram: .venv/installed
	$(BIN)/python -m tests.firmware.acceptor.diagram

# Removes each guard on the money in turn, and expects a test to fail.
test-guards: .venv/installed
	$(BIN)/python -m tests.benchmarks.guards

# The wheel and the git URL, each in a fresh environment outside the checkout.
.PHONY: test-install
test-install: .venv/installed
	$(BIN)/pytest tests/system/test_install.py
