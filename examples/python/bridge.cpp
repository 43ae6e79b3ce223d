// An extension module whose C++ records reach Python's `logging`; see sotto_logging.py.
//
// A sink cannot do this. It would need the GIL, while the thread that holds the GIL may be waiting
// for the sink: in a statement, in flush, in fork or at exit. A subscription waits for nobody.
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <chrono>
#include <sotto/configure.hpp>
#include <sotto/subscription.hpp>
#include <string_view>
#include <thread>

namespace {

// Never destroyed, since the thread that waits on it may outlive the interpreter.
sotto::subscription* records = nullptr;

int python_level(sotto::level severity) {
  if (severity > sotto::level::info) return 10;
  if (severity == sotto::level::info) return 20;
  return severity == sotto::level::warning ? 30 : severity == sotto::level::error ? 40 : 50;
}

// A record may hold any bytes.
PyObject* to_text(std::string_view bytes) {
  return PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()),
                              "backslashreplace");
}

template <class Work>
void without_the_gil(Work work) {
  PyThreadState* const saved = PyEval_SaveThread();
  work();
  PyEval_RestoreThread(saved);
}

PyObject* wait(PyObject*, PyObject*) {
  bool found = false;
  without_the_gil([&] { found = records->wait(std::chrono::milliseconds(100)); });
  return PyBool_FromLong(found ? 1 : 0);
}

PyObject* flush(PyObject*, PyObject*) {
  without_the_gil(sotto::flush);
  Py_RETURN_NONE;
}

// Gives a list of (level, channel, file, line, time, message), and the count dropped so far.
PyObject* take(PyObject*, PyObject*) {
  PyObject* const list = PyList_New(0);
  if (!list) return nullptr;
  records->drain([list](const sotto::record& each) {
    if (PyErr_Occurred()) return;
    const std::chrono::duration<double> time = each.time.time_since_epoch();
    PyObject* const item =
        Py_BuildValue("iNNidN", python_level(each.level), to_text(each.channel), to_text(each.file),
                      each.line, time.count(), to_text(each.message));
    if (item) PyList_Append(list, item);
    Py_XDECREF(item);
  });
  const unsigned long long dropped = records->dropped();
  PyObject* const result = PyErr_Occurred() ? nullptr : Py_BuildValue("OK", list, dropped);
  Py_DECREF(list);
  return result;
}

// Stands for the module's real work: work(name, count, on_a_thread). It keeps the GIL throughout.
PyObject* work(PyObject*, PyObject* arguments) {
  const char* name = nullptr;
  int count = 0;
  int on_a_thread = 0;
  if (PyArg_ParseTuple(arguments, "si|p", &name, &count, &on_a_thread) == 0) return nullptr;
  const auto steps = [=] {
    for (int step = 0; step < count; ++step) SOTTO_LOG(IN("engine", INFO), "{} {}", name, step);
  };
  on_a_thread != 0 ? std::thread(steps).join() : steps();
  Py_RETURN_NONE;
}

PyMethodDef methods[] = {{"wait", wait, METH_NOARGS, "Waits briefly for records."},
                         {"flush", flush, METH_NOARGS, "Makes every record so far ready to take."},
                         {"take", take, METH_NOARGS, "Takes the records that are waiting."},
                         {"work", work, METH_VARARGS, "Logs some records."},
                         {}};

PyModuleDef definition{PyModuleDef_HEAD_INIT, "bridge", nullptr, -1, methods, {}, {}, {}, {}};

}  // namespace

PyMODINIT_FUNC PyInit_bridge() {
  sotto::configure({.console = sotto::console_target::off});
  if (!records) records = new sotto::subscription();
  return PyModule_Create(&definition);
}
