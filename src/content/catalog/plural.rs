//! Evaluates the C expression in a catalog's `Plural-Forms`, which picks a form for a count.

/// The binary operators, from the loosest to the tightest.
const OPERATORS: [&[&str]; 6] =
    [&["||"], &["&&"], &["==", "!="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "/", "%"]];
/// This limits how deeply an expression can nest. Real rules have under 250 bytes.
const MAX_BYTES: usize = 1000;

pub struct PluralRule {
    pub form_count: usize,
    expression: String,
}

impl Default for PluralRule {
    /// The rule of English.
    fn default() -> PluralRule {
        PluralRule { form_count: 2, expression: "n!=1".to_owned() }
    }
}

/// Evaluates an expression as it is read.
struct Evaluator<'a> {
    rest: &'a str,
    n: u64,
}

impl Evaluator<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn conditional(&mut self) -> Option<u64> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Some(condition);
        }
        let then = self.conditional()?;
        let otherwise = self.eat(":").then(|| self.conditional())??;
        Some(if condition != 0 { then } else { otherwise })
    }

    fn binary(&mut self, level: usize) -> Option<u64> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            let right = self.binary(level + 1)?;
            left = match *operator {
                "||" => (left != 0 || right != 0).into(),
                "&&" => (left != 0 && right != 0).into(),
                "==" => (left == right).into(),
                "!=" => (left != right).into(),
                "<=" => (left <= right).into(),
                ">=" => (left >= right).into(),
                "<" => (left < right).into(),
                ">" => (left > right).into(),
                "+" => left.wrapping_add(right),
                "-" => left.wrapping_sub(right),
                "*" => left.wrapping_mul(right),
                "/" => left.checked_div(right).unwrap_or(0),
                _ => left.checked_rem(right).unwrap_or(0),
            };
        }
        Some(left)
    }

    fn operand(&mut self) -> Option<u64> {
        if self.eat("n") {
            Some(self.n)
        } else if self.eat("!") {
            Some((self.operand()? == 0).into())
        } else if self.eat("(") {
            self.conditional().filter(|_| self.eat(")"))
        } else {
            let rest = self.rest.trim_start_matches(|digit: char| digit.is_ascii_digit());
            let digits = &self.rest[..self.rest.len() - rest.len()];
            self.rest = rest;
            digits.parse().ok()
        }
    }
}

impl PluralRule {
    /// Parses a value such as `nplurals=2; plural=(n != 1);`.
    pub fn parse(value: &str) -> Option<PluralRule> {
        let value: String = value.split_whitespace().collect();
        let field = |name: &str| value.split(';').find_map(|part| part.strip_prefix(name));
        let expression = field("plural=").filter(|it| it.len() <= MAX_BYTES)?.to_owned();
        let rule = PluralRule { form_count: field("nplurals=")?.parse().ok()?, expression };
        rule.evaluate(1).map(|_| rule)
    }

    fn evaluate(&self, n: u64) -> Option<u64> {
        let mut evaluator = Evaluator { rest: &self.expression, n };
        evaluator.conditional().filter(|_| evaluator.rest.is_empty())
    }

    /// gettext's rules are for whole numbers, so a fraction takes the form of 2.
    pub fn form_for(&self, count: f64) -> usize {
        let n = if count.fract() == 0.0 { count.abs() as u64 } else { 2 };
        self.evaluate(n).unwrap_or(0).min(u32::MAX.into()) as usize
    }
}
