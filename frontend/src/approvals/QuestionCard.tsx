import { MessageCircleQuestionMark } from "lucide-react";
import { useState } from "react";

import type { agent } from "../api";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Callout";
import { Form, Input } from "../ui/Form";
import { type Asked, Card, Words } from "./Card";
import { SecretForm } from "./SecretForm";
import { useAnswer } from "./useAnswer";

export function QuestionCard({ asked, question }: { asked: Asked; question: agent.Question }) {
  const [text, setText] = useState("");
  const { closed, error, send } = useAnswer(asked.approval.id);
  const options = question.options ?? [];
  return (
    <Card asked={asked} icon={MessageCircleQuestionMark} title={`${question.from ?? "The agent"} asks`}>
      <Words question={question}>
        {options.length > 0 && (
          <div className="approval-options">
            {options.map((option, index) => (
              <Button key={index} disabled={closed} onClick={() => send({ text: option })}>
                {option}
              </Button>
            ))}
          </div>
        )}
      </Words>
      <Problem error={error} />
      <footer>
        {question.hidden ? (
          <SecretForm
            label="Your answer, hidden"
            action="Answer"
            autoFocus={false}
            disabled={closed}
            onSubmit={(secret) => send({ secret })}
          />
        ) : (
          <Form className="row" onSubmit={() => send({ text })}>
            <Input
              label="Your answer"
              placeholder={options.length > 0 ? "Or in your own words…" : "Your answer…"}
              value={text}
              onChange={setText}
            />
            <Button type="submit" variant="primary" disabled={closed || !text.trim()}>
              Answer
            </Button>
          </Form>
        )}
        <Button disabled={closed} onClick={() => send({ allow: false })}>
          Skip
        </Button>
      </footer>
    </Card>
  );
}
