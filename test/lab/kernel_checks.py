"""Samples for every check of jupyter_kernel_test. Prints the counts as JSON."""

import json
import unittest

import jupyter_kernel_test


class KindlingTests(jupyter_kernel_test.KernelTests):
    kernel_name = "kindling"
    language_name = "typescript"
    file_extension = ".ts"

    code_hello_world = 'console.log("hello, world")'
    code_stderr = 'console.error("oops")'
    completion_samples = [{"text": "sc.paralleli", "matches": ["parallelize"]}]
    complete_code_samples = ["1", "const n: number = 1", "function f() {\n  return 1\n}", "%storage"]
    incomplete_code_samples = ["function f() {", "[1,", "`text"]
    invalid_code_samples = ["const = )"]
    code_page_something = "sc.parallelize?"
    code_generate_error = 'throw new Error("oops")'
    code_execute_result = [
        {"code": "6 * 7", "result": "42"},
        {"code": "sc.parallelize([1, 2, 3]).count()", "result": "3"},
        {"code": "[{ a: 1 }, { a: 2 }]", "mime": "text/html"},
    ]
    code_display_data = [
        {"code": 'display.html("<b>bold</b>")', "mime": "text/html"},
        {"code": 'display.vegaLite({ data: { values: [] }, mark: "bar" })', "mime": "application/vnd.vegalite.v5+json"},
    ]
    code_history_pattern = "6 ? 7*"
    supported_history_operations = ("tail", "range", "search")
    code_inspect_sample = "sc.parallelize"
    code_clear_output = "display.clear()"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # The first cell waits for the compiler to load, which a busy machine stretches past the checks' 15 s.
        cls.kc.execute_interactive(cls.code_display_data[-1]["code"], output_hook=lambda _: None, timeout=120)


class WelcomeTests(jupyter_kernel_test.IopubWelcomeTests):
    kernel_name = "kindling"
    support_iopub_welcome = True


if __name__ == "__main__":
    result = unittest.main(exit=False, verbosity=2).result
    failed = len(result.failures) + len(result.errors)
    print(json.dumps({"run": result.testsRun, "failed": failed, "skipped": len(result.skipped)}))
