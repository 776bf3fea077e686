package window_test

import (
	"testing"

	"sidepocket/backend/testkit"
	"sidepocket/backend/testkit/window"
)

// Every other test relies on this, since a screen can shift whenever a reading arrives.
func TestTheDriverFollowsAControlThatMovesBeforeTheClick(t *testing.T) {
	p := open(t, window.NewDesktop(t))
	window.Eval[any](p.Window, `(() => {
		window.pressed = [];
		const [wanted] = ['Wanted', 'Beneath'].map((name, below) => document.body.appendChild(Object.assign(document.createElement('button'), {
			textContent: name, onclick: () => pressed.push(name), style: 'position: fixed; top: 0; width: 200px; z-index: ' + (999 - below),
		})));
		addEventListener('pointerdown', () => wanted.style.top = '100px', {capture: true, once: true});
	})()`)
	p.Click("Wanted")
	testkit.Equal(t, window.Eval[[]string](p.Window, "pressed"), []string{"Wanted"})
	testkit.Equal(t, p.count("button[style*='top: 100px']"), 1)
}
