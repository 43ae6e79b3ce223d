// node speedscope.js CHROMIUM TRACE PICTURE: opens a trace in speedscope, from files alone, and saves
// a picture of it. Then it has speedscope export what it read, which must be the trace's slices.
const assert = require('node:assert');
const fs = require('node:fs');
const { pathToFileURL } = require('node:url');
const { chromium } = require('playwright-core');

const [executablePath, trace, picture] = process.argv.slice(2);

async function readBySpeedscope() {
  const args = ['--disable-quic', '--no-first-run', '--disable-background-networking',
    '--disable-component-update', '--disable-sync', '--enable-unsafe-swiftshader'];
  const browser = await chromium.launch({ executablePath, args });
  try {
    const page = await browser.newPage({ viewport: { width: 880, height: 330 }, offline: true });
    const complaints = [];
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('console', (message) => {
      if (message.type() === 'warning' && !message.text().includes('GL')) complaints.push(message.text());
    });
    await page.goto(pathToFileURL(require.resolve('speedscope/dist/release/index.html')).href);
    await page.locator('input[type=file]').setInputFiles(trace);
    await page.getByText('Time Order').waitFor();
    const download = page.waitForEvent('download');
    await page.getByText('Export').click();
    const exported = JSON.parse(fs.readFileSync(await (await download).path(), 'utf8'));
    await page.screenshot({ path: picture });
    assert.deepStrictEqual(complaints, []);
    return exported;
  } finally {
    await browser.close();
  }
}

readBySpeedscope().then(({ profiles, shared }) => {
  const slices = JSON.parse(fs.readFileSync(trace, 'utf8')).traceEvents.filter((each) => each.ph === 'X');
  let count = 0;
  for (const { name, events } of profiles) {
    const lane = Number(/tid (\d+)\)?$/.exec(name)[1]);
    const wanted = slices.filter((each) => each.tid === lane);
    const open = [];
    let next = 0;
    for (const { type, frame, at } of events) {
      if (type === 'O') {
        open.push({ slice: wanted[next++], at });
        assert(shared.frames[frame].name.startsWith(open.at(-1).slice.name), `a name in lane ${lane}`);
      } else {
        const { slice, at: start } = open.pop();
        assert(Math.abs(at - start - slice.dur) < 0.002, `the slice at ${slice.ts} in lane ${lane}`);
        ++count;
      }
    }
  }
  assert(count > 0);
  assert.strictEqual(count, slices.length);
  console.log(`${count} slices in ${profiles.length} lanes agree`);
});
