//! A thread that works on the latest question, so that the window never waits.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

/// Dropping it supersedes the work in hand and ends the thread.
pub struct Worker<Question, Answer> {
    questions: Sender<(u64, Question)>,
    answers: Receiver<Answer>,
    counts: Arc<Counts>,
}

#[derive(Default)]
struct Counts {
    asked: AtomicU64,
    finished: AtomicU64,
}

/// The work on one question.
pub struct Task<'a, Answer> {
    number: u64,
    counts: &'a Counts,
    answers: &'a Sender<Answer>,
}

impl<Answer> Task<'_, Answer> {
    /// Whether a newer question waits, or nobody does.
    pub fn is_superseded(&self) -> bool {
        self.counts.asked.load(Ordering::Relaxed) != self.number
    }

    pub fn answer(&self, answer: Answer) {
        // The asker may be gone.
        let _ = self.answers.send(answer);
    }
}

impl<Question: Send + 'static, Answer: Send + 'static> Worker<Question, Answer> {
    pub fn new(mut work: impl FnMut(Question, &Task<Answer>) + Send + 'static) -> Self {
        let (questions, inbox) = channel();
        let (outbox, answers) = channel();
        let counts = Arc::<Counts>::default();
        let shared = Arc::clone(&counts);
        std::thread::spawn(move || {
            while let Ok(first) = inbox.recv() {
                let (number, question) = inbox.try_iter().last().unwrap_or(first);
                work(question, &Task { number, counts: &shared, answers: &outbox });
                shared.finished.store(number, Ordering::Release);
            }
        });
        Self { questions, answers, counts }
    }

    pub fn ask(&self, question: Question) {
        let number = self.counts.asked.fetch_add(1, Ordering::Relaxed) + 1;
        self.questions.send((number, question)).expect("a worker thread has panicked");
    }

    /// The answers that have come since the last call.
    pub fn answers(&self) -> impl Iterator<Item = Answer> {
        self.answers.try_iter()
    }

    /// Whether every answer has been sent. Ask this before taking the answers.
    pub fn is_idle(&self) -> bool {
        self.counts.finished.load(Ordering::Acquire) == self.counts.asked.load(Ordering::Relaxed)
    }
}

impl<Question, Answer> Drop for Worker<Question, Answer> {
    fn drop(&mut self) {
        self.counts.asked.store(u64::MAX, Ordering::Relaxed);
    }
}

/// A value that a worker keeps up with its question. It finishes each one that it starts, so there
/// are answers however fast the question changes.
pub struct Derived<Question, Answer> {
    worker: Worker<Question, Answer>,
    asked: Option<Question>,
    latest: Option<Answer>,
    is_current: bool,
}

impl<Question: Clone + PartialEq + Send + 'static, Answer: Send + 'static>
    Derived<Question, Answer>
{
    pub fn new(mut work: impl FnMut(Question) -> Answer + Send + 'static) -> Self {
        let worker = Worker::new(move |question, task| task.answer(work(question)));
        Self { worker, asked: None, latest: None, is_current: true }
    }

    /// Follows a question, or with `None` forgets the answer. Returns whether a new one has come.
    pub fn follow(&mut self, question: Option<Question>) -> bool {
        let is_idle = self.worker.is_idle();
        let answer = self.worker.answers().last();
        let is_new = answer.is_some();
        self.latest = answer.or(self.latest.take()).filter(|_| question.is_some());
        self.is_current = question.is_none() || (is_idle && question == self.asked);
        match question {
            Some(question) if is_idle && !self.is_current => {
                self.asked = Some(question.clone());
                self.worker.ask(question);
            }
            Some(_) => {}
            None => self.asked = None,
        }
        is_new
    }

    pub fn latest(&self) -> Option<&Answer> {
        self.latest.as_ref()
    }

    pub fn is_current(&self) -> bool {
        self.is_current
    }
}
