// Draws the figures that the server built, in the colours of the current theme.
const probe = document.body.appendChild(document.createElement("span"));

function resolved(_, value) {
  if (value === "var(--font)") return getComputedStyle(probe).fontFamily;
  if (!/^var\(--\w+\)$/.test(value)) return value;
  probe.style.color = value;
  return getComputedStyle(probe).color;
}

function draw() {
  for (const chart of document.querySelectorAll(".chart")) {
    const { data, layout } = JSON.parse(document.getElementById(chart.dataset.figure).textContent, resolved);
    if (chart.clientWidth < 560) {
      delete layout.xaxis.dtick;
      data.forEach((trace) => trace.type === "bar" && (trace.marker.line.width = 0));
      layout.annotations?.forEach((mark) => (mark.text = mark.text.replace("№", "")));
    }
    Plotly.react(chart, data, layout, { responsive: true, displayModeBar: false, showSendToCloud: false });
  }
}

await document.fonts.ready;
draw();
document.addEventListener("themechange", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
