package task

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sidepocket/backend/core/agent"
	"sidepocket/backend/feature/phone/routine"
	"sidepocket/backend/feature/phone/screen"
)

// longestAlarm is the most characters of a text that still reads as an app's complaint, and not as an article.
const longestAlarm = 120

var alarmWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:could ?n.t|could not|can.?t|cannot|unable to|failed|error|invalid|incorrect|try again|went wrong|is required|not (?:saved|sent|delivered)|` +
		`no se (?:pudo|puede)|erro|erreur|impossible de|fehler|fehlgeschlagen|errore|mislukt|gagal|hata)\b|ошибка|не удалось|失败|失敗|错误|錯誤|エラー|실패|오류`)
})

// alarms counts the texts that tell of a failure. What the task itself has typed tells of none.
func alarms(view *screen.View, entered []string) (count int) {
	for _, e := range view.Elements {
		if e.Kind == screen.Text && len([]rune(e.Label)) <= longestAlarm && alarmWords().MatchString(routine.Without(e.Label, entered...)) {
			count++
		}
	}
	return count
}

// lastAction finds the last step since the person wrote that was meant to do something on the phone.
func (r record) lastAction() (index int, ok bool) {
	for i, s := range slices.Backward(r.attempt()) {
		if s.Gesture || (s.tool == authTool && s.By != byApp) { // The person may have done the rest.
			return r.fresh + i, s.Gesture && s.By != byApp
		}
	}
	return 0, false
}

// doubt says how the task's last action has visibly failed, or is "".
func (r record) doubt(view *screen.View) string {
	index, ok := r.lastAction()
	if !ok || view == nil {
		return ""
	}
	last := r.steps[index]
	switch {
	case last.failed && !last.mayHaveHappened():
		return "your last action was not carried out"
	case last.Step == nil:
		return "your last action only closed the keyboard"
	case last.Step.Page.Leaves:
		return ""
	case last.Step.Alarms < alarms(view, r.entered()) && last.App == view.App:
		return "the screen has shown an error since your last action"
	case last.Screen.Same(view.Signature()) && len(view.Elements) > 0 && last.expectsChange():
		return "the screen is just as it was before your last action"
	case strings.Contains(prompt{view: view}.readBack(last), "does not hold"):
		return "the field does not hold what you typed"
	}
	return ""
}

// mayHaveHappened is true for a step that was cut off. Only the screen can tell how it went.
func (s step) mayHaveHappened() bool { return strings.Contains(s.result, " It was not repeated.") }

// expectsChange is true for a tap on a control and for typing that shows.
func (s step) expectsChange() bool {
	target := s.Step.Target
	if target == nil || s.Password {
		return false
	}
	if len(s.Step.Touch) == 2 {
		return !slices.Contains([]screen.Kind{screen.Text, screen.Picture, screen.Field, screen.List, screen.Radio}, target.Kind)
	}
	return s.tool == typeTool && decode(s.arguments)["replace"] != true
}

// putBack answers a finish that is in doubt. That happens once for an action, and only while a step is left.
func putBack(call agent.Invocation) (action agent.Action, doubted bool) {
	p, _ := call.Policy.(*policy)
	task := readRecord(call.History)
	index, ok := task.lastAction()
	first := slices.IndexFunc(task.steps[index:], func(s step) bool { return s.Doubt != "" })
	if p == nil || !ok || index+first != len(task.steps)-1 || len(task.attempt()) >= p.MaxSteps {
		return action, false
	}
	return agent.Action{Effect: agent.Effect{Kind: agent.Harmless}, Run: func(context.Context) (agent.Result, error) {
		return agent.Errorf("Not finished, because %s. Go by the screen: put that right, or finish with what is true.", task.steps[index+first].Doubt), nil
	}}, true
}
